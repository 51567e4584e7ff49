#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <string>
#include <vector>

#include "rowkey/local_time.h"

namespace calllog {

// An IANA time zone. Cheap to copy, and safe to share between threads. The default is UTC.
class Zone {
 public:
  Zone() = default;
  // Throws UsageError for a name that the system's database lacks.
  explicit Zone(const std::string& name);

  static Zone OfThisMachine();
  // One name for each zone whose clocks have differed since 1970, UTC first.
  static std::vector<std::string> Names();

  bool operator==(const Zone& other) const { return name_ == other.name_; }
  const std::string& name() const { return name_; }

  // A time that occurs twice takes the earlier instant; one that does not occur takes the offset
  // in force before the gap.
  int64_t ToEpochSeconds(LocalTime time) const {
    return zone_.lookup(time).pre.time_since_epoch().count();
  }

  LocalTime FromEpochSeconds(int64_t seconds) const {
    return zone_.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(seconds))).cs;
  }

 private:
  std::string name_ = "UTC";
  cctz::time_zone zone_ = cctz::utc_time_zone();
};

}  // namespace calllog
