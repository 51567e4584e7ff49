// What a line looks like, whether or not it can be read. `ship` knows no more than that, so nothing
// here depends on the input options.
#pragma once

#include <span>
#include <string_view>

namespace calllog {

inline constexpr size_t kPartsOfACall = 4;

enum class LineKind {
  kBlank,   // delimiters alone
  kTitle,   // too few fields for a call, and not the start of one
  kHeader,  // enough fields for a call, and no data in them
  kRecord,
};

// `fields` are those of `line`, or none if it cannot be split.
LineKind KindOfLine(std::string_view line, std::span<const std::string_view> fields);

// Whether it has a time of day, or a field that is mostly digits. It is quick for most records.
bool HoldsData(std::string_view line);

// Whether it has a time of day, or digits enough for a time.
bool HoldsTime(std::string_view line);

bool HasOpenQuote(std::string_view text);

}  // namespace calllog
