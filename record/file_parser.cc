#include "record/file_parser.h"

#include <algorithm>
#include <utility>

#include "record/diagnosis.h"
#include "record/line_kind.h"
#include "record/line_reader.h"

namespace calllog {
namespace {

constexpr uint64_t kMostExcessBytes = uint64_t{64} << 20;
constexpr uint64_t kLetterBytesForACallsByte = 4;

InputSettings AfterDecoding(InputSettings settings) {
  if (LineReader::Decodes(settings.encoding)) settings.encoding.clear();
  return settings;
}

std::vector<std::string> Sorted(std::vector<std::string> names) {
  std::ranges::sort(names);
  return names;
}

}  // namespace

FileParser::FileParser(InputSettings settings, const Layout& layout, bool dead_letters)
    : layout_(layout),
      encoding_(settings.encoding),
      by_position_(!ColumnChoice(settings).positions.empty()),
      reader_(dead_letters ? std::move(settings) : AfterDecoding(std::move(settings)), layout,
              dead_letters) {}

void FileParser::Begin(const std::string& name, RecordSink& sink) {
  if (excess_ > 0) excess_by_file_[name_] = excess_;
  const auto earlier = excess_by_file_.extract(name);
  excess_ = earlier ? earlier.mapped() : 0;
  name_ = name;
  sink_ = &sink;
  has_calls_ = false;
  specimen_.reset();
  sink.BeginInput(name);
}

void FileParser::Parse(const RawRecord& record) {
  if (by_position_ && record.header != header_) CheckOrder(record);
  record_ = &record;
  reader_.Read(
      record.text, record.header, [this] { return fmt::format("{}:{}", name_, record_->line); },
      *this);
}

// Positions cannot be right for two headers that have the same names in different orders.
void FileParser::CheckOrder(const RawRecord& record) {
  CsvLine line;
  if (!record.header.empty() && line.SplitAtLikeliest(record.header)) {
    const std::vector<std::string> names(line.all().begin(), line.all().end());
    if (first_names_.empty()) first_names_ = names;
    if (names != first_names_ && Sorted(names) == Sorted(first_names_)) {
      throw UnreadableFile(
          "{}:{}: this header has the columns of an earlier one in another order; take them by "
          "name, as in --columns caller=NAME,callee=NAME,time=NAME,duration=NAME",
          name_, record.header_line);
    }
  }
  header_ = record.header;
}

void FileParser::Accept(const Record& record) {
  has_calls_ = true;
  excess_ -= std::min(excess_, kLetterBytesForACallsByte * record_->text.size());
  sink_->Accept(record);
}

void FileParser::Reject(DeadLetter letter) {
  if (letter.rejection.cause == Cause::kEmpty) return;  // no more than a blank line
  if (reader_.Refuses(record_->header)) {
    throw UnreadableFile("{}:{}: {}", name_, record_->header_line, Diagnose(letter, layout_));
  }
  if (excess_ > kMostExcessBytes) {
    throw UnreadableFile(
        "{}: the file is not read from here on, since it has left {} MiB of dead letters and few "
        "calls; {}",
        letter.origin, kMostExcessBytes >> 20, Diagnose(letter, layout_));
  }
  excess_ += letter.ToJson().size();
  // A title says little about the lines below it.
  if (!has_calls_ && (!specimen_ || (!HoldsTime(specimen_->raw) && HoldsTime(letter.raw))))
    specimen_ = letter;
  sink_->Reject(std::move(letter));
}

std::optional<std::string> FileParser::Diagnosis() const {
  if (has_calls_) return std::nullopt;
  return specimen_ ? Diagnose(*specimen_, layout_) : "it holds no records";
}

}  // namespace calllog
