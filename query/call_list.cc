#include "query/call_list.h"

#include <fmt/format.h>

#include "base/text.h"
#include "record/further_fields.h"
#include "record/party.h"

namespace calllog {
namespace {

constexpr std::string_view kTableLine = "{:<15} {:<19}  {:<9}  {:<15} {:>8}";
constexpr size_t kMostWaitingLines = 1000;
constexpr size_t kWidestColumn = 60;

std::string AsClock(uint64_t seconds) {
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string CsvField(std::string_view text) {
  std::string field;
  AppendPartyField(text, field);
  return field;
}

// A further field, after its comma. An amount such as -0.5 is no formula, and needs no guard.
std::string NextCsvField(const std::string& text) {
  const bool is_amount =
      text.find_first_not_of("-.0123456789") == std::string::npos && ParseNumber<double>(text);
  return fmt::format(",{}", is_amount ? text : CsvField(text));
}

std::string TextOf(const RecordView& view, std::string_view name) {
  return FieldValue(view.fields, name).value_or("");
}

}  // namespace

CallList::CallList(Settings settings, Output& output)
    : settings_(std::move(settings)), output_(output) {
  std::vector<std::string>& fields = settings_.fields;
  switch (settings_.format) {
    case Format::kTable:
      if (fields.empty() && settings_.has_fields) fields = {"disposition"};
      widths_.resize(fields.size());
      break;
    case Format::kCsv:
      output_.Write("number,time,direction,peer,duration");
      for (const std::string& name : fields) output_.Write(NextCsvField(name));
      output_.Write(fields.empty() && settings_.has_fields ? ",fields\n" : "\n");
      break;
    case Format::kJson: output_.Write("["); break;
  }
}

void CallList::Add(const RecordView& view) {
  std::string time;
  AppendLongTime(view.call.time, time);
  const std::string_view direction = view.side == Side::kCaller ? "out" : "in";
  const uint32_t seconds = view.call.seconds;
  switch (settings_.format) {
    case Format::kTable: AddToTable(view, time, direction); break;
    case Format::kCsv:
      output_.Write(fmt::format("{},{},{},{},{}{}\n", CsvField(view.owner()), time, direction,
                                CsvField(view.peer()), seconds, CsvFields(view)));
      break;
    case Format::kJson:
      output_.Write(calls() == 0 ? "\n" : ",\n");
      output_.Write(
          fmt::format(R"({{"number":{},"time":"{}","direction":"{}","peer":{},"duration":{}{}}})",
                      JsonString(view.owner()), time, direction, JsonString(view.peer()), seconds,
                      JsonFields(view)));
      break;
  }
  totals_.at(static_cast<size_t>(view.side)).Add(view.call);
}

void CallList::AddToTable(const RecordView& view, std::string_view time,
                          std::string_view direction) {
  if (calls() == 0) {
    waiting_.emplace_back(
        fmt::format(kTableLine, "number", "time", "direction", "peer", "duration"),
        settings_.fields);
  }
  Line& line = waiting_.emplace_back();
  line.first = fmt::format(kTableLine, Printable(view.owner()), time, direction,
                           Printable(view.peer()), AsClock(view.call.seconds));
  for (const std::string& name : settings_.fields) line.second.push_back(TextOf(view, name));
  if (waiting_.size() >= kMostWaitingLines) WriteWaitingLines();
}

void CallList::WriteWaitingLines() {
  for (auto& [call, fields] : waiting_) {
    for (size_t i = 0; i < fields.size(); ++i) {
      fields[i] = Printable(fields[i]);
      widths_[i] = std::max(widths_[i], std::min(fields[i].size(), kWidestColumn));
    }
  }
  for (auto& [text, fields] : waiting_) {
    for (size_t i = 0; i < fields.size(); ++i)
      text += fmt::format("  {:<{}}", fields[i], widths_[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    output_.Write(text += '\n');
  }
  waiting_.clear();
}

std::string CallList::CsvFields(const RecordView& view) const {
  if (settings_.fields.empty()) return settings_.has_fields ? NextCsvField(view.fields) : "";
  std::string text;
  for (const std::string& name : settings_.fields) text += NextCsvField(TextOf(view, name));
  return settings_.for_terminal ? Printable(text) : text;
}

std::string CallList::JsonFields(const RecordView& view) const {
  FieldMap picked;
  for (const std::string& name : settings_.fields) picked[name] = TextOf(view, name);
  const std::string fields = picked.empty() ? view.fields : EncodeFields(picked);
  return fields.empty() ? "" : fmt::format(R"(,"fields":{})", fields);
}

void CallList::Finish() {
  WriteWaitingLines();
  const Format format = settings_.format;
  const auto& [made, received] = totals_;
  if (format == Format::kJson) output_.Write("\n]\n");
  if (format == Format::kTable && calls() == 0) output_.Write("no calls\n");
  if (format == Format::kTable && calls() > 0) {
    output_.Write(fmt::format("\n{}, {}: {} made ({}), {} received ({})\n",
                              Counted(calls(), "call"), AsClock(made.seconds + received.seconds),
                              made.calls, AsClock(made.seconds), received.calls,
                              AsClock(received.seconds)));
  }
  output_.Flush();
}

}  // namespace calllog
