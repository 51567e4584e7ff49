#pragma once

#include <cstdint>
#include <string_view>

namespace calllog {

// A record as a file holds it, not yet parsed.
struct RawRecord {
  std::string_view text;
  uint64_t line = 0;
  std::string_view header;  // the header line in force, or empty
  uint64_t header_line = 0;
};

// Stands before text that may be only a part of a record, in which the duration 1234 could pass for
// 12. No option makes such text a call.
inline constexpr std::string_view kCutOffMark = "[cut off?]\x1A";

// The names of the Kafka headers that carry RawRecord::header, and FILE:LINE.
inline constexpr std::string_view kHeaderLineKey = "calllog.header";
inline constexpr std::string_view kOriginKey = "calllog.origin";

}  // namespace calllog
