#pragma once

#include <string>

#include "rowkey/call.h"

namespace calllog {

// What a switch wrote about one call. Two records are the same only if both parts are equal.
struct Record {
  bool operator==(const Record&) const = default;

  Call call;
  // The further fields, or nothing if there are none. They are one JSON object in canonical form:
  // its names are distinct and in the order of their bytes, its values are strings that are not
  // empty, and it has no white space. Only quotes, backslashes and control characters are escaped.
  std::string fields;
};

// A record as one of its parties sees it.
struct RecordView : CallView {
  bool operator==(const RecordView&) const = default;

  std::string fields;
};

}  // namespace calllog
