#include <array>

#include "report/sqlite/functions.h"
#include "rowkey/local_time.h"

namespace calllog {
namespace {

// A week belongs to the year of its Thursday.
std::string WeekOf(cctz::civil_day day) {
  const cctz::civil_day thursday = day + (3 - static_cast<int>(cctz::get_weekday(day)));
  const int week = (cctz::get_yearday(thursday) + 6) / 7;
  return std::to_string(thursday.year()) + (week < 10 ? "-W0" : "-W") + std::to_string(week);
}

void IsoWeek(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  std::array<char, 20> midnight = {"yyyy-MM-dd 00:00:00"};
  TextOf(arguments[0]).copy(midnight.data(), 10);
  if (const auto time = ParseStoredTime(midnight.data())) {
    ReturnText(context, WeekOf(cctz::civil_day(*time)));
  }
}

}  // namespace

void AddIsoWeek(sqlite::Database& database) {
  sqlite3_create_function(database.handle(), "iso_week", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          nullptr, IsoWeek, nullptr, nullptr);
}

}  // namespace calllog
