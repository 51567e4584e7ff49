#include "base/sorter.h"

#include <endian.h>

#include <algorithm>
#include <utility>

#include "base/output.h"
#include "base/text.h"
#include "base/varint.h"

namespace calllog {

namespace {

constexpr size_t kBytesKeptInMemory = size_t{256} << 10;

}  // namespace

class Sorter::RunWriter {
 public:
  explicit RunWriter(const File& file)
      : file_(file), start_(file.Size()), output_([&file](auto bytes) { file.Write(bytes); }) {}

  void Add(std::string_view entry) {
    const size_t shared = SharedBytes(entry, last_);
    encoded_.clear();
    AppendVarint(shared, encoded_);
    AppendSized(entry.substr(shared), encoded_);
    output_.Write(encoded_);
    last_ = entry;
  }

  Run Finish() {
    output_.Flush();
    return {start_, file_.Size()};
  }

 private:
  const File& file_;
  const uint64_t start_;
  Output output_;
  std::string last_;
  std::string encoded_;
};

void Sorter::Add(std::string_view entry) {
  const std::lock_guard lock(mutex_);
  if (bytes_.size() + entry.size() > kBytesKeptInMemory) bytes_.reserve(memory_);
  if (bytes_.size() + entry.size() + entries_.size() * sizeof(Entry) > memory_) WriteRun();
  entries_.push_back(
      {0, static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(entry.size())});
  bytes_ += entry;
}

void Sorter::SortEntries() {
  if (entries_.empty()) return;
  std::string_view common = TextOf(entries_.front());
  for (const Entry& entry : entries_) common = common.substr(0, SharedBytes(common, TextOf(entry)));
  for (Entry& entry : entries_) {
    entry.head = 0;
    TextOf(entry).copy(reinterpret_cast<char*>(&entry.head), sizeof entry.head, common.size());
    entry.head = be64toh(entry.head);
  }
  std::ranges::sort(entries_, [&](const Entry& left, const Entry& right) {
    return left.head != right.head ? left.head < right.head : TextOf(left) < TextOf(right);
  });
}

void Sorter::WriteRun() {
  if (entries_.empty()) return;
  SortEntries();
  if (!file_) file_ = File::Scratch(folder_);
  RunWriter writer(*file_);
  for (const Entry& entry : entries_) writer.Add(TextOf(entry));
  runs_.push_back(writer.Finish());
  entries_.clear();
  bytes_.clear();
}

void Sorter::Finish() {
  if (runs_.empty() && bytes_.size() <= kBytesKeptInMemory) {
    SortEntries();
    return;
  }
  WriteRun();
  entries_.shrink_to_fit();
  bytes_.shrink_to_fit();
}

void Sorter::FinishAndMerge() {
  Finish();
  if (runs_.size() < 2) return;
  File merged = File::Scratch(folder_);
  RunWriter writer(merged);
  for (Reader reader(*this); const auto entry = reader.Next();) writer.Add(*entry);
  runs_ = {writer.Finish()};
  file_ = std::move(merged);
}

Sorter::Reader::Reader(const Sorter& sorter) : sorter_(sorter) {
  for (const Run& run : sorter.runs_) cursors_.push_back({run});
  for (Cursor& cursor : cursors_) {
    if (Advance(cursor)) heap_.push_back(&cursor);
  }
  std::ranges::make_heap(heap_, std::greater(), &Cursor::entry);
}

std::optional<std::string_view> Sorter::Reader::Next() {
  if (next_in_memory_ < sorter_.entries_.size())
    return sorter_.TextOf(sorter_.entries_[next_in_memory_++]);
  if (current_ != nullptr && Advance(*current_)) {
    if (heap_.empty() || current_->entry <= heap_.front()->entry) return current_->entry;
    heap_.push_back(current_);
    std::ranges::push_heap(heap_, std::greater(), &Cursor::entry);
  }
  current_ = nullptr;
  if (heap_.empty()) return std::nullopt;
  std::ranges::pop_heap(heap_, std::greater(), &Cursor::entry);
  current_ = heap_.back();
  heap_.pop_back();
  return current_->entry;
}

bool Sorter::Reader::Advance(Cursor& cursor) const {
  constexpr size_t kMostHeaderBytes = 20;
  std::string_view rest = Buffered(cursor, kMostHeaderBytes);
  uint64_t shared = 0;
  uint64_t own = 0;
  if (!TakeVarint(rest, shared) || !TakeVarint(rest, own)) return false;
  cursor.taken = cursor.block.size() - rest.size();
  cursor.entry.resize(shared);
  cursor.entry += Buffered(cursor, own).substr(0, own);
  cursor.taken += own;
  return true;
}

// All that is read and not yet taken: at least `bytes`, if the run has so many.
std::string_view Sorter::Reader::Buffered(Cursor& cursor, size_t bytes) const {
  constexpr size_t kBlockBytes = size_t{64} << 10;
  auto& [start, end] = cursor.unread;
  if (cursor.block.size() - cursor.taken < bytes && start < end) {
    const size_t size = std::min(std::max(bytes, kBlockBytes), end - start);
    cursor.block.erase(0, std::exchange(cursor.taken, 0));
    cursor.block += sorter_.file_->ReadAt(start, size);
    start += size;
  }
  return std::string_view(cursor.block).substr(cursor.taken);
}

}  // namespace calllog
