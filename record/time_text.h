// Days and periods, as people write them in options.
#pragma once

#include <string_view>

#include "rowkey/zone.h"

namespace calllog {

// From the first second of `from` to the last of `to`. Each is a year, month, day, minute or
// second, or is empty for no bound. Throws UsageError.
Period ParsePeriod(std::string_view from, std::string_view to);

// Throws UsageError for anything but one whole day.
cctz::civil_day ParseDay(std::string_view text);

}  // namespace calllog
