#include "record/time_reader.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "record/duration_text.h"

namespace calllog {
namespace {

constexpr std::array<std::pair<std::string_view, uint64_t>, 6> kEpochFormats = {{
    {"epoch", kNanosPerSecond},
    {"epoch-ms", 1'000'000},
    {"epoch-us", 1000},
    {"epoch-ns", 1},
    {"%s", kNanosPerSecond},
    {"%s.%f", kNanosPerSecond},
}};

// Names with one usual meaning, in hours. CST, IST and BST each have several.
constexpr std::array<std::pair<std::string_view, int>, 19> kZoneNames = {{
    {"Z", 0},    {"z", 0},    {"UTC", 0},  {"GMT", 0},  {"WET", 0},  {"WEST", 1}, {"CET", 1},
    {"CEST", 2}, {"EET", 2},  {"EEST", 3}, {"JST", 9},  {"EST", -5}, {"EDT", -4}, {"CDT", -5},
    {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}, {"UT", 0},
}};

// Only from 1973 to 2286, so that a count in another unit is not taken for a time.
std::optional<uint64_t> ReadEpochNanos(std::string_view text, uint64_t unit) {
  const auto nanos = TakeAmount(text, unit);
  const bool likely =
      nanos && *nanos >= 100'000'000 * kNanosPerSecond && *nanos < 10'000'000'000 * kNanosPerSecond;
  return likely && text.empty() ? nanos : std::nullopt;
}

// Where programs count from, or to: Unix (seen from any zone), Windows, SQL Server, spreadsheets.
bool IsPlaceholder(LocalTime time) {
  if (time.year() > 1970) return time == kLatestTime;
  const int64_t since_epoch = time - LocalTime();
  if (std::abs(since_epoch) <= int64_t{14} * 3600 && since_epoch % 900 == 0) return true;
  constexpr std::array kFirstDays = {LocalTime(1601), LocalTime(1753), LocalTime(1899, 12, 30),
                                     LocalTime(1900)};
  return std::ranges::contains(kFirstDays, time);
}

cctz::time_zone RulesOf(const Zone& zone) {
  cctz::time_zone rules;
  cctz::load_time_zone(zone.name(), &rules);
  return rules;
}

ParseStatus RejectPlaceholder(std::string_view text) {
  return Reject(Cause::kNoSuchTime, "the time '{:.64}' is a placeholder for no time", text);
}

ParseStatus RejectNoSuchTime(std::string_view text) {
  return Reject(Cause::kNoSuchTime, "the calendar has no time '{:.64}'", text);
}

}  // namespace

TimeReader::TimeReader(Zone table_zone, const std::string& input_zone, std::string format)
    : table_zone_(std::move(table_zone)),
      table_rules_(table_zone_ == Zone() ? std::nullopt : std::optional(RulesOf(table_zone_))),
      input_zone_(input_zone.empty() ? std::nullopt : std::optional(Zone(input_zone))),
      converts_(input_zone_ && input_zone_ != table_zone_),
      format_(std::move(format)) {
  for (const auto& [name, unit] : kEpochFormats) {
    if (format_ == name) epoch_unit_ = unit;
  }
  if (!format_.empty() && !epoch_unit_) pattern_.emplace(format_);
}

ParseStatus TimeReader::Read(std::string_view text, Moment& moment) const {
  moment.nanos = 0;
  moment.utc_offset.clear();
  if (const auto stored = format_.empty() && !converts_ ? ParseStoredTime(text) : std::nullopt) {
    moment.second = *stored;
    if (stored->year() > 1970 && stored->year() < 9999) return {};  // so it is no placeholder
  } else if (auto status =
                 epoch_unit_ ? ReadEpoch(Trim(text), moment) : ReadWritten(Trim(text), moment);
             !status.ok()) {
    return status;
  }
  return IsPlaceholder(moment.second) ? RejectPlaceholder(text) : ParseStatus();
}

ParseStatus TimeReader::ReadEpoch(std::string_view text, Moment& moment) const {
  const auto nanos = ReadEpochNanos(text, epoch_unit_.value_or(0));
  if (!nanos) {
    const bool zero = !text.empty() && text.find_first_not_of("0.") == std::string_view::npos;
    return zero || text == "-1" ? RejectPlaceholder(text) : Misfit(text);
  }
  SetInstant(static_cast<int64_t>(*nanos / kNanosPerSecond), moment);
  moment.nanos = static_cast<uint32_t>(*nanos % kNanosPerSecond);
  return {};
}

ParseStatus TimeReader::ReadWritten(std::string_view text, Moment& moment) const {
  static const TimeFormat kRfc2822("%a, %d %b %Y %H:%M:%S %z");
  auto written = pattern_ ? pattern_->Read(text) : ReadYearFirst(text);
  if (!written && !pattern_) written = kRfc2822.Read(text);
  if (!written || written->finest < WrittenTime::kMinute) return Misfit(text);
  const auto local = written->Start();
  if (!local) return RejectNoSuchTime(text);
  if (IsPlaceholder(*local)) return RejectPlaceholder(text);

  auto offset = written->offset_seconds;
  if (!offset && !written->zone_name.empty()) {
    offset = OffsetOf(written->zone_name, *local);
    if (!offset) {
      return Reject(Cause::kTimeFormat,
                    "the time '{:.64}' has a zone name that is unknown or has several meanings; "
                    "name its zone with --input-timezone",
                    text);
    }
  }
  moment.second = *local;
  moment.nanos = written->nanos;
  if (offset) {
    SetInstant((*local - LocalTime()) - *offset, moment);
  } else if (converts_ && input_zone_) {
    SetInstant(input_zone_->ToEpochSeconds(*local), moment);
  }
  return Period().Contains(moment.second) ? ParseStatus() : RejectNoSuchTime(text);
}

ParseStatus TimeReader::Misfit(std::string_view text) const {
  // From 2001 to 2033 a count begins with 1, whereas a date such as 202403051000 does not.
  for (const auto& [name, unit] : kEpochFormats) {
    if (!text.starts_with('1') || !ReadEpochNanos(text, unit)) continue;
    return Reject(Cause::kTimeFormat,
                  "the time '{:.64}' looks like a count since 1970; give --time-format {}", text,
                  name);
  }
  if (!format_.empty()) {
    return Reject(Cause::kTimeFormat, "the time '{:.64}' does not fit --time-format '{}'", text,
                  format_);
  }
  return Reject(Cause::kTimeFormat,
                "the time '{:.64}' is not year, month, day and time of day; name its form with "
                "--time-format, where dd is the day, MM the month, yyyy the year and HH:mm:ss the "
                "time",
                text);
}

std::optional<int64_t> TimeReader::OffsetOf(std::string_view zone_name, LocalTime time) const {
  if (input_zone_ && zone_name.size() > 1) {
    const cctz::time_zone zone = RulesOf(*input_zone_);
    const auto instants = zone.lookup(time);
    for (const auto instant : {instants.pre, instants.post}) {
      if (const auto then = zone.lookup(instant); then.abbr == zone_name) return then.offset;
    }
  }
  for (const auto& [name, hours] : kZoneNames) {
    if (zone_name == name) return hours * 3600;
  }
  return std::nullopt;
}

void TimeReader::SetInstant(int64_t epoch_seconds, Moment& moment) const {
  moment.second = table_zone_.FromEpochSeconds(epoch_seconds);
  // Both passes get their offset. A call without fields would be taken for one that has them.
  using Lookup = cctz::time_zone::civil_lookup;
  if (!table_rules_ || table_rules_->lookup(moment.second).kind != Lookup::REPEATED) return;
  const int64_t minutes = ((moment.second - LocalTime()) - epoch_seconds) / 60;
  moment.utc_offset = fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                                  std::abs(minutes) % 60);
}

}  // namespace calllog
