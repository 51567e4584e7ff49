// Reading one record, for the tests of record/.
#pragma once

#include <string>
#include <string_view>

#include "record/parser.h"

namespace calllog {

// The call as a clean line and then its further fields, or the cause and detail of its rejection.
inline std::string Parsed(Parser& parser, std::string_view bytes) {
  Record record;
  const ParseStatus status = parser.Parse(bytes, record);
  if (!status.ok()) {
    return fmt::format("{}: {}", Name(status.rejection().cause), status.rejection().detail);
  }
  std::string text;
  AppendCallLine(record.call, text);
  text.pop_back();
  return record.fields.empty() ? text : text + ' ' + record.fields;
}

inline std::string Parsed(std::string_view bytes, const InputSettings& settings = {},
                          const std::string& table_zone = "UTC") {
  Parser parser(settings, {.zone = Zone(table_zone)});
  return Parsed(parser, bytes);
}

}  // namespace calllog
