#include "record/line_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace calllog {
namespace {

constexpr std::string_view kUtf16 =
    "UTF-16; calllog replay and report read it with --encoding UTF-16";
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kOtherKinds = {{
    {"\xFF\xFE", kUtf16},
    {"\xFE\xFF", kUtf16},
    {"PK\x03\x04", "a workbook or a zip archive; save or unpack it as CSV"},
    {"\xD0\xCF\x11\xE0", "a workbook; save it as CSV"},
    {"BZh9", "bzip2; unpack it with bzcat"},
    {"\xFD"
     "7zXZ",
     "xz; unpack it with xzcat"},
    {"\x28\xB5\x2F\xFD", "zstd; unpack it with zstdcat"},
}};

}  // namespace

bool LineReader::Decodes(const std::string& encoding) {
  if (encoding.empty()) return false;
  std::string_view line_end = "\r\n";
  std::string decoded;
  Decoder(encoding).Decode(line_end, decoded);
  return decoded != "\r\n";
}

LineReader::LineReader(std::shared_ptr<const File> file, const std::string& encoding,
                       const Stop& stop, size_t longest)
    : bytes_(std::move(file), stop), longest_(longest) {
  if (Decodes(encoding)) decoder_.emplace(encoding);
}

std::optional<std::string_view> LineReader::NextEnded() {
  for (;;) {
    const std::string_view buffer = buffer_;
    while (start_ < buffer.size() && buffer[start_] == '\0') ++start_;
    if (next_lf_ < start_) next_lf_ = buffer.find('\n', start_);
    if (next_cr_ < start_) next_cr_ = buffer.find('\r', start_);
    const size_t end = std::min(next_lf_, next_cr_);
    const std::string_view line(buffer.data() + start_, std::min(end, buffer.size()) - start_);
    in_pieces_ = after_piece_;
    if (line.size() > longest_) {
      after_cr_ = false;
      after_piece_ = in_pieces_ = true;
      start_ += longest_;
      return line.substr(0, longest_);
    }
    if (end == std::string::npos) {
      if (Refill()) continue;
      return std::nullopt;
    }
    const bool rest_of_crlf = after_cr_ && line.empty() && end == next_lf_;
    after_cr_ = end == next_cr_;
    after_piece_ = false;
    start_ = end + 1;
    if (rest_of_crlf) continue;
    ++number_;
    return line;
  }
}

std::optional<std::string_view> LineReader::Next() {
  auto line = NextEnded();
  if (in_pieces_) {
    throw UnreadableFile("{}:{}: the line is longer than {} MiB", bytes_.name(), number_ + 1,
                         longest_ >> 20);
  }
  if (line || rest().empty()) return line;
  line = rest();
  start_ = buffer_.size();
  ++number_;
  return line;
}

void LineReader::SkipTo(const Place& place) {
  if (place.offset <= this->place().offset) return;
  const uint64_t last = place.offset - 1;  // this byte tells how the line before ended
  if (last >= buffer_offset_ + buffer_.size() && !decoder_ && bytes_.Seek(last)) {
    buffer_.clear();
    buffer_offset_ = last;
  }
  while (last >= buffer_offset_ + buffer_.size()) {
    start_ = buffer_.size();
    if (!Refill()) return;
  }
  start_ = place.offset - buffer_offset_;
  const char before = buffer_[start_ - 1];
  after_cr_ = before == '\r';
  after_piece_ = before != '\r' && before != '\n' && before != '\0';
  number_ = place.lines;
  FindLineEnds(start_);
}

bool LineReader::Refill() {
  buffer_offset_ += start_;
  buffer_.erase(0, std::exchange(start_, 0));
  const size_t searched = buffer_.size();
  const std::string_view block = bytes_.Next();
  if (undecodable_ || (block.empty() && !undecoded_.empty())) {
    throw UnreadableFile("{}:{}: the bytes do not fit --encoding", bytes_.name(), number_ + 1);
  }
  if (decoder_) {
    std::string_view rest = undecoded_.append(block);
    undecodable_ = !decoder_->Decode(rest, buffer_);
    undecoded_.erase(0, undecoded_.size() - rest.size());
  } else {
    buffer_ += block;
  }
  for (const auto& [magic, kind] : kOtherKinds) {
    if (buffer_offset_ == 0 && buffer_.starts_with(magic)) {
      throw UnreadableFile("{} looks like {}", bytes_.name(), kind);
    }
  }
  FindLineEnds(searched);
  return !block.empty();
}

void LineReader::FindLineEnds(size_t from) {
  next_lf_ = buffer_.find('\n', from);
  next_cr_ = buffer_.find('\r', from);
}

}  // namespace calllog
