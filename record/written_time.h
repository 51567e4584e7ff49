// Takes the text of a time apart, without asking what zone it is in or whether it exists.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rowkey/local_time.h"

namespace calllog {

// A time as it was written, which may stop at any unit.
struct WrittenTime {
  enum Unit { kYear, kMonth, kDay, kHour, kMinute, kSecond };

  std::optional<LocalTime> Start() const {
    return MakeLocalTime(units[kYear], units[kMonth], units[kDay], units[kHour], units[kMinute],
                         units[kSecond]);
  }

  std::array<int, 6> units = {0, 1, 1, 0, 0, 0};
  int finest = kYear;
  uint32_t nanos = 0;
  std::optional<int64_t> offset_seconds;
  std::string_view zone_name;  // such as PST; part of the text
};

// Every form that begins with a four-digit year.
std::optional<WrittenTime> ReadYearFirst(std::string_view text);

// One form: a format of strptime(3), or a pattern such as dd/MM/yyyy HH:mm:ss.
class TimeFormat {
 public:
  // Throws UsageError for a format that would not give a whole time, or would ignore a part of one.
  explicit TimeFormat(std::string_view format);

  std::optional<WrittenTime> Read(std::string_view text) const;

 private:
  // strptime reads most of a time. But it has no fraction, skips a zone's name, ignores AM and PM
  // beside a 24-hour clock, and takes a microsecond over the names of months and weekdays. So each
  // of these ends a piece.
  struct Piece {
    std::string for_strptime;
    char then = '\0';  // a, b, f, p or Z, as in a format
  };

  std::vector<Piece> pieces_;
};

}  // namespace calllog
