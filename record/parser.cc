#include "record/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "record/advice.h"
#include "record/byte_search.h"
#include "record/party.h"

namespace calllog {
namespace {

using Repair = CsvLine::Repair;

bool IsUtc(const Zone& zone) {
  return std::ranges::all_of(std::array{LocalTime(2020, 1), LocalTime(2020, 7)}, [&](auto time) {
    return zone.ToEpochSeconds(time) == time - LocalTime();
  });
}

ColumnMap ColumnsInOrder(const std::string& list, const std::string& drop) {
  return ColumnMap::ByPosition({}, ColumnChoice({.columns = list, .drop = drop}));
}

// Whether a header's names go against columns by position.
bool Contradicts(Names header, const PartPlaces& stated) {
  if (const PartPlaces named(header, {}); named.Complete()) {
    return std::ranges::any_of(kNeededParts,
                               [&](Part part) { return named[part] != stated[part]; });
  }
  const auto suggests = [&](Part place, Part part) {
    return stated[place] < header.size() && PartSuggestedBy(header[stated[place]]) == part;
  };
  return suggests(kCallerPart, kCalleePart) || suggests(kCalleePart, kCallerPart);
}

}  // namespace

Parser::Parser(const InputSettings& settings, const Layout& layout)
    : Parser(settings, settings.Resolved(), layout) {}

Parser::Parser(InputSettings settings, const InputSettings& resolved, const Layout& layout)
    : settings_(std::move(settings)),
      choice_(resolved),
      unwrap_(resolved.unwrap),
      any_party_(resolved.any_party),
      text_(resolved.encoding),
      numbering_(layout.country),
      times_(layout.zone, resolved.input_timezone, resolved.time_format),
      durations_(resolved.duration_unit, resolved.empty_duration_is_zero) {
  if (resolved.needs_input_timezone && resolved.input_timezone.empty() && !IsUtc(layout.zone)) {
    throw UsageError(
        "the times of this format may be UTC or local; give --input-timezone UTC if they are UTC "
        "(as with usegmtime=yes in Asterisk), or --input-timezone {} if they are in the table's "
        "zone",
        layout.zone.name());
  }
  if (!settings_.header.empty()) {
    MapHeader();
  } else if (!choice_.positions.empty()) {
    line_columns_ = ColumnMap::ByPosition({}, choice_);
  } else if (choice_.sources.empty()) {
    line_columns_ = ColumnsInOrder("caller,callee,time,duration", resolved.drop);
    date_apart_columns_ = ColumnsInOrder("caller,callee,date,time,duration", resolved.drop);
  }
}

void Parser::MapHeader() {
  const Names header = FieldsOf(settings_.header);
  std::ranges::stable_partition(delimiters_, [&](char c) { return c == line_.delimiter(); });
  if (!choice_.positions.empty()) {
    line_columns_ = ColumnMap::ByPosition(header, choice_);
    if (!Contradicts(header, line_columns_->parts())) return;
    if (!settings_.columns.empty() || !NamesTheParts(header)) {
      throw UsageError("the header says {:.200}, but {} has another order",
                       fmt::to_string(fmt::join(header, ",")),
                       settings_.columns.empty() ? "--format" : "--columns");
    }
    // A header that needs no help, such as that of an export, goes before a format.
    line_columns_ = ColumnMap::ByName(header, choice_);
    settings_ = settings_.Resolved();
    settings_.columns.clear();
    return;
  }
  if (!NamesTheParts(header)) {
    throw UsageError("this header {}", DescribeMissingParts(header, choice_.sources));
  }
  line_columns_ = ColumnMap::ByName(header, choice_);
}

ParseStatus Parser::Parse(std::string_view bytes, Record& record) {
  if (bytes.size() > kMaxRecordBytes) {
    return Reject(Cause::kTooLong, "the record has {} bytes; the limit is {} KiB", bytes.size(),
                  kMaxRecordBytes >> 10);
  }
  if (auto status = text_.Read(bytes); !status.ok()) return status;
  auto status = ParseText(bytes, record);
  if (status.ok() || !text_.oddity()) return status;
  const Cause cause = status.rejection().cause;
  const bool taken_apart = cause != Cause::kFieldCount && cause != Cause::kQuotes &&
                           cause != Cause::kJson && !status.rejection().detail.contains("\\x");
  return taken_apart ? std::move(status) : ParseStatus(*text_.oddity());
}

inline ParseStatus Parser::ParseText(std::string_view text, Record& record) {
  if (!unwrap_.empty() && IsJsonObject(text)) {
    if (auto status = json_.Unwrap(text, unwrap_, unwrapped_); !status.ok()) return status;
    text = unwrapped_;
    if (auto status = RecordText("").Read(text); !status.ok()) return status;
  }
  if (Trim(text).empty()) return Reject(Cause::kEmpty, "the record is empty");
  return IsJsonObject(text) ? ParseJson(text, record) : ParseLine(text, record);
}

ParseStatus Parser::ParseJson(std::string_view json, Record& record) {
  const ColumnMap* columns = nullptr;
  if (auto status = json_.Read(json); !status.ok()) return status;
  if (auto status = MapJson(columns); !status.ok()) return status;
  for (const Part part : kNeededParts) {
    if (json_.IsPlain(columns->parts()[part])) continue;
    return Reject(Cause::kJson, "the {} is neither a string nor a number", kPartNames[part]);
  }
  return ReadValues(*columns, json_.values(), false, record);
}

ParseStatus Parser::MapJson(const ColumnMap*& columns) {
  constexpr size_t kMostShapes = 256;
  auto known = json_columns_.find(json_.shape());
  if (known == json_columns_.end()) {
    const std::vector<std::string_view> names = json_.Names();
    std::set<std::string_view> seen;
    for (const std::string_view name : names) {
      if (seen.insert(name).second) continue;
      return Reject(Cause::kJson, "the JSON object has \"{}\" twice", name);
    }
    if (!NamesTheParts(names)) {
      return Reject(Cause::kJson, "the JSON object {}; {}",
                    DescribeMissingParts(names, choice_.sources),
                    AdviseByName(names, json_.values(), choice_.sources));
    }
    if (json_columns_.size() == kMostShapes) json_columns_.clear();
    try {
      known = json_columns_.emplace(json_.shape(), ColumnMap::ByName(names, choice_)).first;
    } catch (const UsageError& past_a_limit) {
      return Reject(Cause::kTooLong, "{}", past_a_limit.what());
    }
  }
  columns = &known->second;
  return {};
}

inline ParseStatus Parser::ParseLine(std::string_view line, Record& record) {
  for (const char delimiter : delimiters_) {
    // Looking for a delimiter is quicker than splitting at one that is not there.
    if (!line.contains(delimiter) || !line_.Split(line, delimiter)) continue;
    const ColumnMap* columns = ColumnsOfLine();
    if (columns != nullptr) return ReadValues(*columns, line_.all(), delimiter == ';', record);
  }
  return RepairLine(line, record);
}

inline const ColumnMap* Parser::ColumnsOfLine() {
  const size_t filled = line_.filled();
  if (date_apart_columns_ && filled == date_apart_columns_->size() && line_[3].contains(":") &&
      !line_[2].contains(":")) {
    return &*date_apart_columns_;
  }
  if (!line_columns_ || !line_columns_->Fits(line_.size(), filled)) return nullptr;
  if (filled > line_columns_->size()) line_columns_->Widen(filled, choice_);
  return &*line_columns_;
}

// Quotes that their writer did not escape cost nothing, if only one reading of them gives a record.
ParseStatus Parser::RepairLine(std::string_view line, Record& record) {
  bool found = false;
  Record candidate;
  for (const char delimiter : delimiters_) {
    if (!line.contains(delimiter)) continue;
    for (const Repair repair : {Repair::kAtDelimiter, Repair::kAtDelimiterAfterQuote,
                                Repair::kAtQuoteAndDelimiter, Repair::kAtDelimiterInQuotes}) {
      line_.Split(line, delimiter, repair);
      const ColumnMap* columns = ColumnsOfLine();
      if (columns == nullptr || !columns->IsWhole(line_.size())) continue;
      const PartPlaces& parts = columns->parts();
      const auto is_damaged = [&](Part part) { return line_[parts[part]].contains("\""); };
      if (line_.unclosed() > parts.last() || std::ranges::any_of(kNeededParts, is_damaged) ||
          !ReadValues(*columns, line_.all(), delimiter == ';', found ? candidate : record).ok()) {
        continue;
      }
      if (found && candidate != record) return RejectLine(line);
      // The other readings can only join fields, of which this one has none to spare.
      if (repair == Repair::kAtDelimiter && !columns->IsWhole(line_.size() - 1)) return {};
      found = true;
    }
    if (found) return {};
  }
  return RejectLine(line);
}

ParseStatus Parser::RejectLine(std::string_view line) {
  if (std::string_view rest = Trim(line);
      Consume(rest, "[") && (rest.empty() || IsJsonObject(rest))) {
    return Reject(Cause::kJson, "the record is a JSON array; jq -c '.[]' writes one object a line");
  }
  if (!line_columns_) {
    return Reject(Cause::kFieldCount,
                  "the columns are chosen by name, but this line has no header");
  }
  if (line_.SplitAtLikeliest(line)) {
    const size_t count =
        line_columns_->Fits(line_.filled(), line_.filled()) ? line_.size() : line_.filled();
    return Reject(Cause::kFieldCount, "the line has {}, which does not fit {}{}",
                  Counted(count, "field"), line_columns_->ToString(),
                  date_apart_columns_ ? "; --columns names other orders" : "");
  }
  const size_t index = line_.size();
  return Reject(Cause::kQuotes, "field {}{} has a stray or unclosed quote", index + 1,
                line_columns_->LabelOf(index));
}

ParseStatus Parser::ReadValues(const ColumnMap& columns, Values values, bool decimal_comma,
                               Record& record) {
  const PartPlaces& parts = columns.parts();
  Call& call = record.call;
  if (auto status = ReadParty(values[parts[kCallerPart]], kCallerPart, call.caller); !status.ok()) {
    return status;
  }
  if (auto status = ReadParty(values[parts[kCalleePart]], kCalleePart, call.callee); !status.ok()) {
    return status;
  }
  const std::string_view time = values[parts[kTimePart]];
  used_date_ = false;
  if (auto status = parts.Has(kDatePart) ? ReadDateAndTime(values[parts[kDatePart]], time)
                                         : times_.Read(time, moment_);
      !status.ok()) {
    return status;
  }
  if (auto status = durations_.Read(values[parts[kDurationPart]], decimal_comma, duration_);
      !status.ok()) {
    return status;
  }
  call.time = moment_.second;
  call.seconds = duration_.seconds;

  if (const auto flag = columns.mirror_flag();
      flag && *flag < values.size() && values[*flag] == "0") {
    // Other columns, such as names, would make the two rows of one call two records.
    if (columns.has_further_fields()) {
      return Reject(
          Cause::kParty,
          "the flag 0 marks the mirror of a call, which has its own line with the flag 1");
    }
    std::swap(call.caller, call.callee);
  }
  record.fields.clear();
  const bool has_remainder =
      moment_.nanos > 0 || duration_.nanos > 0 || !moment_.utc_offset.empty();
  return columns.has_further_fields() || has_remainder ? ReadFields(columns, values, record.fields)
                                                       : ParseStatus();
}

inline ParseStatus Parser::ReadParty(std::string_view text, Part part, std::string& party) {
  if (IsUsualNumber(text)) {
    if (party.size() != text.size()) party.resize(text.size());
    text.copy(party.data(), 8);
    text.copy(&party[text.size() - 8], 8, text.size() - 8);
  } else if (auto status = ReadOtherParty(text, part, party); !status.ok()) {
    return status;
  }
  numbering_.Normalize(party);
  return {};
}

ParseStatus Parser::ReadOtherParty(std::string_view text, Part part, std::string& party) const {
  const auto& oddity = text_.oddity();
  if (oddity && text.contains("\\x")) return ParseStatus(*oddity);
  auto status = CleanParty(text, any_party_, kPartNames[part], party);
  if (status.ok() || status.rejection().cause != Cause::kParty) return status;
  return Reject(Cause::kParty, "{}", DescribeOddParty(text, part));
}

ParseStatus Parser::ReadDateAndTime(std::string_view date, std::string_view time) {
  joined_time_.assign(date).append(1, ' ').append(time);
  auto status = times_.Read(joined_time_, moment_);
  used_date_ = status.ok();
  return used_date_ || !times_.Read(time, moment_).ok() ? std::move(status) : ParseStatus();
}

ParseStatus Parser::ReadFields(const ColumnMap& columns, Values values, std::string& fields) {
  const std::string time_fraction = FractionText(moment_.nanos);
  const std::string duration_fraction = FractionText(duration_.nanos);
  values_.assign(values.begin(), values.end());
  values_.resize(columns.size());
  values_.insert(values_.end(), {time_fraction, duration_fraction, moment_.utc_offset});
  if (used_date_) values_[columns.parts()[kDatePart]] = {};

  std::string_view nested;
  if (const auto index = columns.nested_fields(); index && IsJsonObject(values_[*index])) {
    nested = std::exchange(values_[*index], {});
  }
  columns.encoder().Encode(values_, fields);
  if (fields.empty() && choice_.dropped.empty() && IsCanonical(nested)) {
    fields = nested;
    return {};
  }
  if (!nested.empty()) AddNestedFields(nested, fields);

  // A field takes at least 8 bytes, and the columns' names have been checked.
  const bool surely_fits = fields.size() <= (nested.empty() ? 8 * kMaxFields : kMaxFieldNameBytes);
  if (surely_fits || IsCanonical(fields)) return {};
  return Reject(Cause::kTooLong,
                "the further fields are past a limit: {} KiB as JSON, {} fields, or {} bytes in a "
                "name; --drop leaves fields out",
                kMaxFieldsBytes >> 10, kMaxFields, kMaxFieldNameBytes);
}

void Parser::AddNestedFields(std::string_view json, std::string& fields) {
  FieldMap all;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty() || choice_.Drops(name)) return;
    const std::string wanted = name.empty() ? NumberedColumn(0) : std::string(name);
    const auto same_name = all.find(wanted);
    if (same_name == all.end() || same_name->second != value) all[UnusedName(wanted, all)] = value;
  };
  ForEachField(fields, add);
  if (nested_json_.Read(json).ok()) {
    const std::vector<std::string_view> names = nested_json_.Names();
    for (size_t i = 0; i < names.size(); ++i) add(names[i], nested_json_.values()[i]);
  } else {
    add(kNestedFieldsName, json);
  }
  fields = EncodeFields(all);
}

std::span<const std::string_view> Parser::FieldsOf(std::string_view bytes) {
  if (bytes.size() > kMaxRecordBytes || !text_.Read(bytes).ok()) return {};
  const bool binary = text_.oddity() && text_.oddity()->cause == Cause::kControlBytes;
  return !binary && line_.SplitAtLikeliest(bytes) ? line_.all() : Values();
}

}  // namespace calllog
