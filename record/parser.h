#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "record/call_text.h"
#include "record/column_map.h"
#include "record/csv_line.h"
#include "record/duration_text.h"
#include "record/input_settings.h"
#include "record/json_record.h"
#include "record/numbering.h"
#include "record/record_text.h"
#include "record/time_reader.h"
#include "rowkey/layout.h"
#include "rowkey/record.h"

namespace calllog {

inline constexpr size_t kMaxRecordBytes = size_t{256} << 10;
// So that an exported record can be read again: CSV doubles its quotes.
static_assert(kMaxRecordBytes > 2 * kMaxFieldsBytes + 1024);

// Turns the bytes of one record, from Kafka or a file, into a Record. The result depends on the
// bytes and the settings alone. For one thread.
class Parser {
 public:
  // Throws UsageError for settings that make no sense, which includes a header that does not say
  // where the parts are, or that contradicts the others. The message has no place. Diagnose says
  // more about such a header, given the first record below it.
  Parser(const InputSettings& settings, const Layout& layout);

  // `record` is meaningless after a rejection.
  ParseStatus Parse(std::string_view bytes, Record& record);

  // The fields of a line that may be a title or a header; none if it is not text or its quotes are
  // unbalanced. They last until the next call.
  std::span<const std::string_view> FieldsOf(std::string_view bytes);

  // Whether the fields of a line that looks like a header name the four parts, by their usual names
  // or by those that the settings give. A header that does not may still do for columns by
  // position.
  bool NamesTheParts(Names names) const { return PartPlaces(names, choice_.sources).Complete(); }

  const InputSettings& settings() const { return settings_; }

 private:
  using Values = std::span<const std::string_view>;

  Parser(InputSettings settings, const InputSettings& resolved, const Layout& layout);
  void MapHeader();

  ParseStatus ParseText(std::string_view text, Record& record);
  ParseStatus ParseJson(std::string_view json, Record& record);
  ParseStatus MapJson(const ColumnMap*& columns);
  ParseStatus ParseLine(std::string_view line, Record& record);
  const ColumnMap* ColumnsOfLine();
  ParseStatus RepairLine(std::string_view line, Record& record);
  ParseStatus RejectLine(std::string_view line);

  ParseStatus ReadValues(const ColumnMap& columns, Values values, bool decimal_comma,
                         Record& record);
  ParseStatus ReadParty(std::string_view text, Part part, std::string& party);
  ParseStatus ReadOtherParty(std::string_view text, Part part, std::string& party) const;
  ParseStatus ReadDateAndTime(std::string_view date, std::string_view time);
  ParseStatus ReadFields(const ColumnMap& columns, Values values, std::string& fields);
  void AddNestedFields(std::string_view json, std::string& fields);

  InputSettings settings_;
  ColumnChoice choice_;
  std::string unwrap_;
  bool any_party_;
  RecordText text_;
  Numbering numbering_;
  TimeReader times_;
  DurationReader durations_;

  std::string delimiters_{kDelimiters};  // in the order in which they are tried
  std::optional<ColumnMap> line_columns_;
  std::optional<ColumnMap> date_apart_columns_;  // only if nothing says what the columns are
  std::unordered_map<std::string, ColumnMap> json_columns_;  // by shape

  // Of the record being read.
  CsvLine line_;
  JsonRecord json_;
  JsonRecord nested_json_;
  std::string unwrapped_;
  std::string joined_time_;
  bool used_date_ = false;
  Moment moment_;
  Duration duration_;
  std::vector<std::string_view> values_;
};

}  // namespace calllog
