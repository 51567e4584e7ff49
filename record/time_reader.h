#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/rejection.h"
#include "record/written_time.h"
#include "rowkey/zone.h"

namespace calllog {

// When a call began: its second in the table's zone, and what that leaves out.
struct Moment {
  LocalTime second;
  uint32_t nanos = 0;
  std::string utc_offset;  // such as +01:00, only in an hour that the zone repeats
};

// Reads the time of a record.
class TimeReader {
 public:
  // `format` is epoch, epoch-ms, epoch-us or a TimeFormat. Without one, the forms that begin with a
  // four-digit year and that of RFC 2822 are read. Times without a zone are in `input_zone`, or in
  // the table's if that is empty. Throws UsageError.
  TimeReader(Zone table_zone, const std::string& input_zone, std::string format);

  ParseStatus Read(std::string_view text, Moment& moment) const;

 private:
  ParseStatus ReadEpoch(std::string_view text, Moment& moment) const;
  ParseStatus ReadWritten(std::string_view text, Moment& moment) const;
  ParseStatus Misfit(std::string_view text) const;
  std::optional<int64_t> OffsetOf(std::string_view zone_name, LocalTime time) const;
  void SetInstant(int64_t epoch_seconds, Moment& moment) const;

  Zone table_zone_;
  std::optional<cctz::time_zone> table_rules_;  // none for UTC, which repeats no hour
  std::optional<Zone> input_zone_;
  bool converts_;  // times without a zone
  std::string format_;
  std::optional<uint64_t> epoch_unit_;  // in nanoseconds
  std::optional<TimeFormat> pattern_;
};

}  // namespace calllog
