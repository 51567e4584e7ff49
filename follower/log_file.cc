#include "follower/log_file.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/log.h"
#include "record/record_file.h"

namespace calllog {
namespace {

// A writer of a log pauses for so long, and one that makes a copy does not.
constexpr Millis kPause(1000);

}  // namespace

std::shared_ptr<const File> OpenIfThere(const std::filesystem::path& path) {
  try {
    return std::make_shared<File>(path, O_RDONLY);
  } catch (const Error& error) {
    if (File::Examine(path)) throw UnreadableFile("{}", error.what());
    return nullptr;
  }
}

bool IsBeingPacked(const File& file) {
  const auto age = std::chrono::abs(AgeOf(file.Examine()));
  return age < kLastWords && IsGzip(file) && file.HasWriter().value_or(age < kPause);
}

LogFile::LogFile(std::shared_ptr<const File> file, Checkpoint checkpoint, const Scanning& scanning)
    : file_(std::move(file)),
      scanning_(scanning),
      checkpoint_(std::move(checkpoint)),
      goal_(file_->Size()),
      size_seen_(goal_),
      grew_(Clock::now() - std::clamp<Clock::duration>(AgeOf(file_->Examine()), {}, kLastWords)) {
  if (checkpoint_.name.empty()) checkpoint_.name = std::filesystem::path(file_->name()).filename();
  NotePause();
  checkpoint_.Learn(*file_);
}

// Such a file's text can only be reached from its start.
bool LogFile::IsPacked() const { return IsGzip(*file_) || LineReader::Decodes(scanning_.encoding); }

void LogFile::NotePause() {
  const std::chrono::nanoseconds pause(file_->Examine().modified - checkpoint_.modified);
  checkpoint_.is_log |=
      scanning_.follow && checkpoint_.head_size > 0 && pause >= kPause && !IsPacked();
}

std::optional<Checkpoint> LogFile::Read(const Superseded& superseded, RecordBatch& batch) {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (!scanner_ && !Start(superseded)) return std::nullopt;
  const size_t earlier = batch.records().size();
  bool at_end = false;
  try {
    at_end = Scan(superseded, batch);
  } catch (const UnreadableFile&) {
    failure_ = std::current_exception();  // for after the records before it
  }
  Checkpoint after = CheckpointNow(at_end);
  const bool intact = Intact();  // or else the bytes may be from after a truncation
  if (at_end || !intact) scanner_.reset();
  if (intact) return after;
  batch.Shorten(earlier);
  failure_ = nullptr;
  return std::nullopt;
}

bool LogFile::Start(const Superseded& superseded) {
  if (refused_ || AllRead() || (!scanning_.follow && CaughtUp())) return false;
  if (Stalled() && EndingNow(superseded) == stalled_->ending) return false;
  if (scanning_.follow && IsBeingPacked(*file_)) return false;
  NotePause();
  stalled_.reset();
  ending_.reset();
  Rewind(*file_);
  scanner_.emplace(file_, scanning_.encoding, scanning_.parser, scanning_.stop)
      .Resume(checkpoint_.position);
  return true;
}

// True at the end of the file.
bool LogFile::Scan(const Superseded& superseded, RecordBatch& batch) {
  while (!batch.full()) {
    if (const RawRecord* record = scanner_->Next()) {
      batch.Add(*record);
    } else if (ending_) {
      return true;
    } else if (!scanner_->undecided()) {
      ending_ = Ending::kWhole;
    } else {
      const Ending ending = EndingNow(superseded);
      Finish(scanner_->bytes().HasGrown() ? Ending::kOpen : ending);
    }
  }
  return false;
}

LogFile::Ending LogFile::EndingNow(const Superseded& superseded) {
  if (!QuietFor(kPause)) return Ending::kOpen;
  if (checkpoint_.is_log && scanning_.follow) {
    const bool abandoned =
        QuietFor(kLastWords) && superseded() && !file_->HasWriter().value_or(false);
    return abandoned ? Ending::kCutOff : Ending::kPaused;
  }
  if (MayGrow(*file_)) return Ending::kPaused;
  return checkpoint_.is_log ? Ending::kCutOff : Ending::kWhole;
}

void LogFile::Finish(Ending ending) {
  ending_ = ending;
  scanner_->Finish(ending);
  if (!scanner_->unended()) return;
  const uint64_t line = scanner_->lines() + 1;
  if (ending == Ending::kCutOff) {
    log::Warning(
        "{}:{}: the last line has no line end and may be cut off, so it becomes a dead letter",
        file_->name(), line);
  } else if (ending == Ending::kPaused) {
    checkpoint_.is_log |= file_->HasWriter().value_or(false);  // that writer may never end the line
    held_back_ = !scanning_.follow;
    if (held_back_) WarnOfHeldBackLine(*file_, line);
  }
}

Checkpoint LogFile::CheckpointNow(bool at_end) {
  Checkpoint after = checkpoint_;
  after.position = scanner_->position();
  const uint64_t size = scanner_->bytes().file_bytes_read();
  const bool all_given = at_end && (ending_ == Ending::kWhole || ending_ == Ending::kCutOff);
  if (at_end && !all_given) stalled_ = {size, *ending_};
  const bool packed = IsPacked();
  after.size_read = all_given ? size : (packed ? 0 : after.position.next.offset);
  after.tail_end = packed ? size : after.size_read;
  after.Learn(*file_);
  return after;
}

void LogFile::Refuse() {
  refused_ = true;
  failure_ = nullptr;
  scanner_.reset();
}

bool LogFile::QuietFor(Millis duration) {
  const uint64_t size = file_->Size();
  if (std::exchange(size_seen_, size) != size) grew_ = Clock::now();
  return Clock::now() - grew_ >= duration;
}

}  // namespace calllog
