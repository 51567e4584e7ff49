// Wall-clock time in whole seconds, and its two stored spellings.
#pragma once

#include <cctz/civil_time.h>

#include <optional>
#include <string>
#include <string_view>

namespace calllog {

using LocalTime = cctz::civil_second;

// Keys sort by time only while the year has four digits.
inline constexpr LocalTime kEarliestTime(1000, 1, 1, 0, 0, 0);
inline constexpr LocalTime kLatestTime(9999, 12, 31, 23, 59, 59);

// Both ends are included.
struct Period {
  bool operator==(const Period&) const = default;
  bool Contains(LocalTime time) const { return from <= time && time <= to; }

  LocalTime from = kEarliestTime;
  LocalTime to = kLatestTime;
};

// Nothing for a time that the calendar lacks, such as 30 February, or outside the years above.
inline std::optional<LocalTime> MakeLocalTime(int year, int month, int day, int hour, int minute,
                                              int second) {
  const LocalTime time(year, month, day, hour, minute, second);
  const bool as_given = time.month() == month && time.day() == day && time.hour() == hour &&
                        time.minute() == minute && time.second() == second;
  return as_given && Period().Contains(time) ? std::optional(time) : std::nullopt;
}

void AppendCompactTime(LocalTime time, std::string& out);  // yyyyMMddHHmmss
void AppendLongTime(LocalTime time, std::string& out);     // yyyy-MM-dd HH:mm:ss

inline std::string LongTime(LocalTime time) {
  std::string text;
  AppendLongTime(time, text);
  return text;
}

// Reads exactly those two spellings.
std::optional<LocalTime> ParseStoredTime(std::string_view text);

}  // namespace calllog
