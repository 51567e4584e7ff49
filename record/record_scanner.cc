#include "record/record_scanner.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kLongestPiece = size_t{512} << 10;  // half of what a broker takes by default
constexpr size_t kMostLeadingLines = 100;
constexpr size_t kMostLinesInARecord = 20;

// True for nearly all records, and for nothing else. `export` begins its header so, and the names
// that follow may be numbers.
bool IsPlainlyRecord(std::string_view line) {
  return line.starts_with('{') ||
         (HoldsData(line) && !HasOpenQuote(line) && !line.starts_with("caller,"));
}

// A crash leaves NULs in one run, and UTF-16 has one in every other byte.
bool LooksBinary(std::string_view line) {
  constexpr size_t kMostRuns = 3;
  size_t runs = 0;
  for (size_t i = 1; i < line.size(); ++i)
    runs += static_cast<size_t>(line[i] == '\0' && line[i - 1] != '\0');
  return runs > kMostRuns;
}

// Cisco writes the columns' types below their names.
bool MostlyRepeats(std::span<const std::string_view> fields) {
  std::set<std::string_view> distinct(fields.begin(), fields.end());
  const auto empty = static_cast<size_t>(std::ranges::count(fields, ""));
  return 2 * (distinct.size() - distinct.count("")) <= fields.size() - empty;
}

}  // namespace

RecordScanner::RecordScanner(std::shared_ptr<const File> file, const std::string& encoding,
                             const Parser& parser, const Stop& stop)
    : parser_(parser), lines_(std::move(file), encoding, stop, kLongestPiece) {}

void RecordScanner::Resume(const Position& position) {
  lines_.SkipTo(position.header);
  const auto given = [&](const Line& line) { return line.end <= position.next.offset; };
  while (at_top_ && (!ahead_.empty() || ReadAhead()) && given(ahead_.front())) {
    JoinQuotedLines();
    Judge();
    if (std::exchange(releasing_, false)) leading_.clear();
  }
  leading_.clear();
  std::erase_if(ahead_, given);
  lines_.SkipTo(position.next);
}

const RawRecord* RecordScanner::Next() {
  for (;;) {
    if (releasing_ && !leading_.empty()) return GiveFirst(leading_);
    releasing_ = false;
    if (ahead_.empty() && !at_top_ && !at_end_) {
      const LineReader::Place start = lines_.place();
      const auto text = lines_.NextEnded();
      if (text && !lines_.in_pieces() && IsPlainlyRecord(*text)) return Give(*text, start);
      at_end_ = !text;
      if (text && !text->empty()) PutAhead(*text, start, lines_.in_pieces());
    } else if (!ahead_.empty() || ReadAhead()) {
      if (!JoinQuotedLines()) return nullptr;
      if (Judge()) return GiveFirst(ahead_);
    } else if (!leading_.empty() && ending_ != Ending::kOpen) {
      releasing_ = true;
    } else {
      return nullptr;
    }
  }
}

void RecordScanner::Finish(Ending ending) {
  ending_ = ending;
  if (!unended() || (ending != Ending::kWhole && ending != Ending::kCutOff)) return;
  PutAhead(lines_.rest(), lines_.place(), ending == Ending::kCutOff || lines_.in_pieces());
}

RecordScanner::Position RecordScanner::position() const {
  const std::deque<Line>& waiting = leading_.empty() ? ahead_ : leading_;
  return {waiting.empty() ? lines_.place() : waiting.front().start, header_.start};
}

const RawRecord* RecordScanner::Give(std::string_view text, const LineReader::Place& start) {
  record_ = {text, start.lines + 1, header_.text, header_.start.lines + 1};
  return &record_;
}

const RawRecord* RecordScanner::GiveFirst(std::deque<Line>& lines) {
  given_ = std::move(lines.front());
  lines.pop_front();
  if (given_.cut_off) given_.text.insert(0, kCutOffMark);
  return Give(given_.text, given_.start);
}

bool RecordScanner::ReadAhead() {
  while (!at_end_) {
    const LineReader::Place start = lines_.place();
    const auto text = lines_.NextEnded();
    at_end_ = !text;
    if (at_end_ || (text->empty() && ahead_.empty())) continue;
    PutAhead(*text, start, lines_.in_pieces());
    return true;
  }
  return false;
}

void RecordScanner::PutAhead(std::string_view text, const LineReader::Place& start, bool cut_off) {
  ahead_.push_back({std::string(text), start, lines_.place().offset, cut_off});
  if (start.offset == 0 && LooksBinary(text)) {
    throw UnreadableFile(
        "{} is not text, or is UTF-16 that calllog replay reads with --encoding UTF-16LE or "
        "UTF-16BE",
        bytes().name());
  }
}

// Makes the first line ahead a whole record, if it ends within a quoted field. False if that
// depends on lines that have not been written yet.
bool RecordScanner::JoinQuotedLines() {
  Line& first = ahead_.front();
  if (first.cut_off || !HasOpenQuote(first.text) || Trim(first.text).starts_with('{')) return true;
  std::string record = first.text;
  size_t count = 1;
  for (; HasOpenQuote(record); ++count) {
    if (count == kMostLinesInARecord) return true;
    if (count == ahead_.size() && !ReadAhead()) return ending_ != Ending::kOpen;
    record.append("\n").append(ahead_[count].text);
    if (record.size() > kMaxRecordBytes) return true;
  }
  const size_t fields = FieldsOf(record).size();
  // A stray quote must not swallow the calls that follow it.
  const auto stands_alone = [&](const Line& line) {
    const auto delimiters = static_cast<size_t>(std::ranges::count(line.text, fields_.delimiter()));
    return line.cut_off || (delimiters + 1 >= fields && HoldsTime(line.text));
  };
  const auto end = ahead_.begin() + static_cast<ptrdiff_t>(count);
  if (fields == 0 || std::any_of(ahead_.begin() + 1, end, stands_alone)) return true;
  first.text = std::move(record);
  ahead_.erase(ahead_.begin() + 1, end);
  return true;
}

// True if the first line ahead is to be given now. Otherwise it has been dealt with, or the leading
// lines must go before it.
bool RecordScanner::Judge() {
  Line& line = ahead_.front();
  const auto fields = FieldsOf(line.text);
  line.kind = KindOfLine(line.text, fields);
  const bool whole = !line.cut_off && line.text.size() <= kMaxRecordBytes;
  if (!whole && line.kind != LineKind::kBlank) line.kind = LineKind::kRecord;
  const bool excels_hint =
      line.start.lines == 0 && line.kind == LineKind::kTitle && fields[0].starts_with("sep=");
  const bool types =
      line.kind == LineKind::kHeader && at_top_ && !header_.text.empty() && MostlyRepeats(fields);

  if (whole && IsHeader(line, fields) && (!types || parser_.NamesTheParts(fields))) {
    TakeHeader();
    return false;
  }
  if (line.kind == LineKind::kBlank || excels_hint || types) {
    ahead_.pop_front();
    return false;
  }
  const bool maybe_call = line.kind == LineKind::kRecord && (!whole || HoldsTime(line.text));
  if (at_top_ && !maybe_call && leading_.size() < kMostLeadingLines) {
    leading_.push_back(std::move(line));
    ahead_.pop_front();
    return false;
  }
  at_top_ = false;
  releasing_ = !leading_.empty();
  return !releasing_;
}

std::span<const std::string_view> RecordScanner::FieldsOf(std::string_view line) {
  Consume(line, kByteOrderMark);
  return fields_.SplitAtLikeliest(line) ? fields_.all() : std::span<const std::string_view>();
}

// Below the first call, words are more often a message than a header.
bool RecordScanner::IsHeader(const Line& line, std::span<const std::string_view> fields) const {
  if (fields.size() < kPartsOfACall) return false;
  if (line.kind != LineKind::kHeader) return !HoldsTime(line.text) && parser_.NamesTheParts(fields);
  if (parser_.NamesTheParts(fields)) return true;
  const auto known = [&](std::string_view name) {
    return std::ranges::binary_search(header_names_, name);
  };
  if (std::ranges::count_if(fields, known) >= 2) return true;
  if (!at_top_) return false;
  const std::vector<std::string_view> names(header_names_.begin(), header_names_.end());
  return !parser_.NamesTheParts(names) && fields_.filled() >= names.size();
}

void RecordScanner::TakeHeader() {
  std::erase_if(leading_, [](const Line& line) { return line.kind != LineKind::kRecord; });
  releasing_ = !leading_.empty();
  if (releasing_) return;  // under the header that they had
  header_names_.assign(fields_.all().begin(), fields_.all().end());
  std::erase(header_names_, "");
  std::ranges::sort(header_names_);
  header_ = std::move(ahead_.front());
  ahead_.pop_front();
  if (header_.text.starts_with(kByteOrderMark)) header_.text.erase(0, kByteOrderMark.size());
  at_top_ = true;
}

}  // namespace calllog
