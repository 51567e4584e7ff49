#include "record/written_time.h"

#include <algorithm>
#include <climits>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "record/duration_text.h"

namespace calllog {
namespace {

using enum WrittenTime::Unit;

constexpr bool IsLetter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

// Takes at least `least` and at most `most` digits off the front of `text`.
bool TakeDigits(std::string_view& text, size_t least, size_t most, int& value) {
  size_t count = 0;
  value = 0;
  for (; count < most && count < text.size() && IsDigit(text[count]); ++count) {
    value = value * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count >= least;
}

bool TakeOneOf(std::string_view& text, std::string_view marks) {
  if (text.empty() || std::ranges::find(marks, text[0]) == marks.end()) return false;
  text.remove_prefix(1);
  return true;
}

// Gives whether it is the afternoon.
std::optional<bool> TakeHalfOfDay(std::string_view& text) {
  if (text.size() < 2 || (text[1] != 'M' && text[1] != 'm')) return std::nullopt;
  const bool afternoon = TakeOneOf(text, "Pp");
  if (!afternoon && !TakeOneOf(text, "Aa")) return std::nullopt;
  text.remove_prefix(1);
  return afternoon;
}

constexpr std::array<std::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Takes a name or its first three letters, in any case, and gives its index.
std::optional<int> TakeName(std::string_view& text, std::span<const std::string_view> names) {
  for (int index = 0; const std::string_view name : names) {
    size_t same = 0;
    while (same < std::min(name.size(), text.size()) && (text[same] | 0x20) == name[same]) ++same;
    if (same >= 3) {
      text.remove_prefix(same == name.size() ? same : 3);
      return index;
    }
    ++index;
  }
  return std::nullopt;
}

// An hour of the 24-hour clock stays, if it lies in that half of the day.
bool MoveToHalfOfDay(bool afternoon, int& hour) {
  if (hour < 1 || hour > 12) return afternoon == (hour > 12);
  hour = hour % 12 + (afternoon ? 12 : 0);
  return true;
}

// A name, an offset, or both, as in GMT+01:00.
bool TakeZone(std::string_view& text, WrittenTime& time) {
  time.zone_name = {text.begin(), std::ranges::find_if_not(text, IsLetter)};
  text.remove_prefix(time.zone_name.size());
  const int sign = text.starts_with('-') ? -1 : 1;
  if (!TakeOneOf(text, "+-")) return !time.zone_name.empty();
  int hours = 0;
  int minutes = 0;
  if (!TakeDigits(text, 2, 2, hours)) return false;
  const bool minutes_follow = Consume(text, ":") || (!text.empty() && IsDigit(text[0]));
  if (minutes_follow && !TakeDigits(text, 2, 2, minutes)) return false;
  time.offset_seconds = sign * (hours * 3600 + minutes * 60);
  return hours <= 18 && minutes <= 59;
}

// What may follow the minutes or seconds: a fraction, AM or PM, a zone.
bool TakeSuffixes(std::string_view text, WrittenTime& time) {
  if (time.finest == kSecond && TakeOneOf(text, ".,")) time.nanos = TakeFraction(text);
  text = Trim(text);
  const auto afternoon = TakeHalfOfDay(text);
  if (afternoon && !MoveToHalfOfDay(*afternoon, time.units[kHour])) return false;
  text = Trim(text);
  return text.empty() || (TakeZone(text, time) && text.empty());
}

// A format that spells out UTC means it.
bool TakeUtc(std::string_view& format) {
  return Consume(format, "UTC") || Consume(format, "GMT") || Consume(format, "Z");
}

// The directive for a run of one letter in a pattern.
std::string_view DirectiveFor(std::string_view run, std::string_view pattern) {
  if (run == "yy") return "%y";
  if (run.starts_with("MMM")) return "%b";
  constexpr std::string_view kLetters = "yuMdHhmsSaEXxZz";
  constexpr std::string_view kDirectives = "%Y%Y%m%d%H%I%M%S%f%p%a%z%z%z%Z";
  const size_t index = kLetters.find(run[0]);
  if (index == std::string_view::npos) {
    throw UsageError(
        "--time-format '{}': {} is unknown; use yyyy, MM, dd, HH, mm, ss, SSS, a and XXX, and put "
        "other letters in single quotes, or give epoch, epoch-ms or epoch-us",
        pattern, run);
  }
  return kDirectives.substr(2 * index, 2);
}

std::string ToStrptime(std::string_view pattern) {
  if (pattern.contains("%")) return std::string(pattern);
  std::string format;
  bool quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(rest[0]));
    if (run[0] != 'Z' && TakeUtc(rest)) {
      format += "%Z";
      continue;
    }
    rest.remove_prefix(run.size());
    if (run[0] == '\'') {
      format.append(run.size() / 2, '\'');
      quoted ^= run.size() % 2 == 1;
    } else {
      format += quoted || !IsLetter(run[0]) || run == "T" ? run : DirectiveFor(run, pattern);
    }
  }
  return format;
}

// Takes a directive with any flags, and gives its letter. Takes nothing from other text.
char TakeDirective(std::string_view& format) {
  if (TakeUtc(format)) return 'Z';
  const size_t letter = format.find_first_not_of("_-^#0123456789EO", 1);
  if (format[0] != '%' || letter == std::string_view::npos) return '\0';
  const char directive = format[letter];
  format.remove_prefix(letter + 1);
  return directive;
}

void CheckDirectives(std::string_view directives, std::string_view format) {
  const auto has_any = [&](std::string_view letters) {
    return directives.find_first_of(letters) != std::string_view::npos;
  };
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kNeeded = {{
      {"year (yyyy or %Y)", "YyFDcxs"},
      {"month (MM or %m)", "mbBhjFDcxs"},
      {"day (dd or %d)", "dejFDcxs"},
      {"hour (HH or %H)", "HkIlTRrcXs"},
      {"minute (mm or %M)", "MTRrcXs"},
  }};
  for (const auto& [unit, letters] : kNeeded) {
    if (!has_any(letters)) throw UsageError("--time-format '{}' has no {}", format, unit);
  }
  if (has_any("Il") && !has_any("pP")) {
    throw UsageError("--time-format '{}' has a 12-hour clock without AM and PM", format);
  }
  if (has_any("UWVGg")) {
    throw UsageError("--time-format '{}' counts weeks, which calllog does not read", format);
  }
}

}  // namespace

std::optional<WrittenTime> ReadYearFirst(std::string_view text) {
  constexpr std::array<std::string_view, 6> kMarksBefore = {"", "-/.", "-/.", " Tt", ":", ":"};
  WrittenTime time;
  if (!TakeDigits(text, 4, 4, time.units[kYear])) return std::nullopt;
  const bool compact = !text.empty() && IsDigit(text[0]);
  bool run_on = false;
  for (int unit = kMonth; unit <= kSecond; ++unit) {
    const bool marked = TakeOneOf(text, kMarksBefore[unit]);
    const bool digits_follow = !text.empty() && IsDigit(text[0]);
    if (!marked && (!compact || !digits_follow)) break;
    if (unit == kHour) {
      run_on = !marked;
      text = Trim(text);
    }
    const size_t least = marked && unit < kMinute ? 1 : 2;
    if (!TakeDigits(text, least, 2, time.units[unit])) return std::nullopt;
    time.finest = unit;
  }
  // Ten or twelve digits in a row could as well be an epoch time, or have lost their end.
  if (run_on && time.finest != kSecond) return std::nullopt;
  const bool whole = time.finest >= kMinute ? TakeSuffixes(text, time) : text.empty();
  return whole ? std::optional(time) : std::nullopt;
}

TimeFormat::TimeFormat(std::string_view format) : pieces_(1) {
  const std::string whole = ToStrptime(format);
  std::string directives;
  for (std::string_view rest = whole; !rest.empty();) {
    const char directive = TakeDirective(rest);
    directives += directive;
    Piece& piece = pieces_.back();
    switch (directive) {
      case '\0':
        piece.for_strptime += rest[0];
        rest.remove_prefix(1);
        break;
      case 'a':
      case 'A': piece.then = 'a'; break;
      case 'b':
      case 'B':
      case 'h': piece.then = 'b'; break;
      case 'f':
      case 'N': piece.then = 'f'; break;
      case 'p':
      case 'P': piece.then = 'p'; break;
      case 'z':
      case 'Z': piece.then = 'Z'; break;
      case 'I':
      case 'l': piece.for_strptime += "%H"; break;
      default: piece.for_strptime += {'%', directive};
    }
    if (piece.then != '\0') pieces_.emplace_back();
  }
  CheckDirectives(directives, format);
}

std::optional<WrittenTime> TimeFormat::Read(std::string_view text) const {
  std::array<char, 128> terminated{};
  if (text.size() >= terminated.size()) return std::nullopt;
  text.copy(terminated.data(), text.size());
  const char* next = terminated.data();

  std::tm parts{};
  parts.tm_year = parts.tm_mon = INT16_MIN;
  parts.tm_gmtoff = LONG_MIN;
  WrittenTime time{.finest = kSecond};
  std::optional<bool> afternoon;
  for (const Piece& piece : pieces_) {
    const char* end =
        piece.for_strptime.empty() ? next : strptime(next, piece.for_strptime.c_str(), &parts);
    if (end == nullptr) return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - next));
    const size_t before = text.size();
    if (piece.then == 'a') TakeName(text, kWeekdays);
    if (piece.then == 'b') parts.tm_mon = TakeName(text, kMonths).value_or(0);
    if (piece.then == 'f') time.nanos = TakeFraction(text);
    if (piece.then == 'p') afternoon = TakeHalfOfDay(text);
    if (piece.then == 'Z' && !TakeZone(text, time)) return std::nullopt;
    if (piece.then != '\0' && text.size() == before) return std::nullopt;
    next = end + (before - text.size());
  }
  if (!text.empty() || (afternoon && !MoveToHalfOfDay(*afternoon, parts.tm_hour))) {
    return std::nullopt;
  }
  time.units = {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                parts.tm_hour,        parts.tm_min,     parts.tm_sec};
  if (parts.tm_gmtoff != LONG_MIN) time.offset_seconds = parts.tm_gmtoff;  // from %s
  return time;
}

}  // namespace calllog
