#include "record/line_kind.h"

#include <algorithm>

#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kLongestDateLine = 19;  // too short for a call, whatever its delimiter
constexpr size_t kDigitsOfEpochSeconds = 9;

constexpr bool IsDelimiter(char c) { return c == ',' || c == '\t' || c == ';' || c == '|'; }

bool HoldsClock(std::string_view line) {
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] == ':' && IsDigit(line[i - 1]) && IsDigit(line[i + 1])) return true;
  }
  return false;
}

}  // namespace

bool HoldsData(std::string_view line) {
  int lead = 0;  // of digits over other characters, in this field
  for (const char c : line) {
    if (IsDigit(c)) {
      ++lead;
    } else if (IsDelimiter(c)) {
      if (lead > 0) return true;
      lead = 0;
    } else if (c != '"' && c != ' ') {
      --lead;
    }
  }
  return lead > 0 || HoldsClock(line);
}

bool HoldsTime(std::string_view line) {
  size_t digits = 0;
  const auto ends_long_number = [&](char c) {
    digits = IsDigit(c) ? digits + 1 : 0;
    return digits == kDigitsOfEpochSeconds;
  };
  return std::ranges::any_of(line, ends_long_number) || HoldsClock(line);
}

bool HasOpenQuote(std::string_view text) {
  unsigned char odd = 0;  // without a branch, so that the compiler checks many bytes at once
  for (const char c : text) odd ^= static_cast<unsigned char>(c == '"');
  return odd != 0;
}

LineKind KindOfLine(std::string_view line, std::span<const std::string_view> fields) {
  if (fields.empty() || Trim(line).starts_with('{')) return LineKind::kRecord;
  const auto filled = fields.size() - static_cast<size_t>(std::ranges::count(fields, ""));
  if (filled == 0) return LineKind::kBlank;
  if (filled >= kPartsOfACall) return HoldsData(line) ? LineKind::kRecord : LineKind::kHeader;
  const bool a_date = filled == 1 && fields[0].size() <= kLongestDateLine;
  const bool starts_with_data =
      2 * std::ranges::count_if(fields[0], IsDigit) > std::ssize(fields[0]);
  return a_date || !starts_with_data ? LineKind::kTitle : LineKind::kRecord;
}

}  // namespace calllog
