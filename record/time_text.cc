#include "record/time_text.h"

#include "base/error.h"
#include "base/text.h"
#include "record/written_time.h"

namespace calllog {
namespace {

Period PeriodOf(std::string_view text) {
  const auto written = ReadYearFirst(Trim(text));
  const auto start = written && !written->offset_seconds && written->zone_name.empty()
                         ? written->Start()
                         : std::nullopt;
  if (!written || !start) {
    throw UsageError("'{}' is not a date; write 2018, 2018-03, 2018-03-07 or '2018-03-07 08:05:00'",
                     text);
  }
  auto next = written->units;
  ++next[written->finest];
  return {*start, LocalTime(next[0], next[1], next[2], next[3], next[4], next[5]) - 1};
}

}  // namespace

cctz::civil_day ParseDay(std::string_view text) {
  const Period period = PeriodOf(text);
  const cctz::civil_day day(period.from);
  if (period != Period{day, LocalTime(day + 1) - 1}) {
    throw UsageError("'{}' is not a day, such as 2018-03-27", text);
  }
  return day;
}

Period ParsePeriod(std::string_view from, std::string_view to) {
  Period period;
  if (!from.empty()) period.from = PeriodOf(from).from;
  if (!to.empty()) period.to = PeriodOf(to).to;
  if (period.to < period.from) throw UsageError("the period from {} to {} is backwards", from, to);
  return period;
}

}  // namespace calllog
