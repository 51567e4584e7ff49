#include "record/duration_text.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr uint64_t kNanosPerMinute = 60 * kNanosPerSecond;
constexpr uint64_t kNanosPerHour = 60 * kNanosPerMinute;
constexpr uint64_t kTooMany = UINT64_MAX;

// A name comes before those that begin it.
constexpr std::array<std::pair<std::string_view, uint64_t>, 19> kUnits = {{
    {"ns", 1},
    {"us", 1000},
    {"µs", 1000},
    {"ms", 1'000'000},
    {"seconds", kNanosPerSecond},
    {"second", kNanosPerSecond},
    {"secs", kNanosPerSecond},
    {"sec", kNanosPerSecond},
    {"s", kNanosPerSecond},
    {"minutes", kNanosPerMinute},
    {"minute", kNanosPerMinute},
    {"mins", kNanosPerMinute},
    {"min", kNanosPerMinute},
    {"m", kNanosPerMinute},
    {"hours", kNanosPerHour},
    {"hour", kNanosPerHour},
    {"hrs", kNanosPerHour},
    {"hr", kNanosPerHour},
    {"h", kNanosPerHour},
}};

std::optional<uint64_t> TakeUnit(std::string_view& text) {
  for (const auto& [name, nanos] : kUnits) {
    if (Consume(text, name)) return nanos;
  }
  return std::nullopt;
}

uint64_t Sum(uint64_t left, uint64_t right) { return left + std::min(right, kTooMany - left); }

std::optional<uint64_t> ReadClock(std::string_view text) {
  const size_t colon = text.find(':');
  const auto hours = ParseNumber<uint32_t>(text.substr(0, colon));
  text.remove_prefix(colon + 1);
  if (!hours || *hours > 99'999 || text.size() < 5 || text[2] != ':') return std::nullopt;
  const auto minutes = ParseNumber<uint32_t>(text.substr(0, 2));
  const auto seconds = ParseNumber<uint32_t>(text.substr(3, 2));
  text.remove_prefix(5);
  const uint32_t nanos = Consume(text, ".") || Consume(text, ",") ? TakeFraction(text) : 0;
  if (!minutes || !seconds || *minutes > 59 || *seconds > 59 || !text.empty()) return std::nullopt;
  return *hours * kNanosPerHour + *minutes * kNanosPerMinute + *seconds * kNanosPerSecond + nanos;
}

// Each unit is smaller than the one before.
std::optional<uint64_t> ReadAmountsWithUnits(std::string_view written) {
  const std::string lower = Lower(written);
  std::string_view text = lower;
  Consume(text, "pt");
  uint64_t total = 0;
  for (uint64_t larger = kTooMany;; text = Trim(text)) {
    const size_t end = std::min(text.find_first_not_of("0123456789.,"), text.size());
    std::string_view number = text.substr(0, end);
    text = Trim(text.substr(end));
    const auto unit = TakeUnit(text);
    const auto amount = unit && *unit < larger ? TakeAmount(number, *unit) : std::nullopt;
    if (!unit || !amount || !number.empty()) return std::nullopt;
    total = Sum(total, *amount);
    if (text.empty()) return total;
    larger = *unit;
  }
}

// Such as 1,234, whose mark may set off thousands.
bool MayBeGrouped(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text[0] != '0' && AllDigits(text.substr(0, at)) &&
         text.find_first_not_of("0123456789", at + 1) ==
             (text.size() == at + 4 ? std::string_view::npos : at + 4);
}

}  // namespace

uint32_t TakeFraction(std::string_view& text) {
  uint32_t nanos = 0;
  for (uint32_t worth = kNanosPerSecond / 10; !text.empty() && IsDigit(text[0]); worth /= 10) {
    nanos += worth * static_cast<uint32_t>(text[0] - '0');
    text.remove_prefix(1);
  }
  return nanos;
}

std::optional<uint64_t> TakeAmount(std::string_view& text, uint64_t unit) {
  uint64_t whole = kTooMany;  // which it stays if the digits are too many
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text = {end, text.end()};
  uint64_t nanos = 0;
  if (__builtin_mul_overflow(whole, unit, &nanos)) nanos = kTooMany;
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !IsDigit(text[1])) return nanos;
  text.remove_prefix(1);
  const uint64_t fraction = TakeFraction(text);
  return Sum(nanos, unit >= kNanosPerSecond ? fraction * (unit / kNanosPerSecond)
                                            : fraction * unit / kNanosPerSecond);
}

std::string FractionText(uint32_t nanos) {
  if (nanos == 0) return {};
  std::string text = "0.";
  for (uint32_t worth = kNanosPerSecond / 10; nanos > 0; nanos %= worth, worth /= 10) {
    text += static_cast<char>('0' + nanos / worth);
  }
  return text;
}

DurationReader::DurationReader(std::string_view unit, bool empty_is_zero)
    : unit_is_stated_(!unit.empty()), empty_is_zero_(empty_is_zero) {
  std::string_view rest = unit;
  unit_ = TakeUnit(rest).value_or(unit_);
  if (!rest.empty()) throw UsageError("--duration-unit {} is not one of s, ms, us and ns", unit);
}

[[gnu::flatten]] ParseStatus DurationReader::Read(std::string_view text, bool decimal_comma,
                                                  Duration& duration) const {
  duration.nanos = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), duration.seconds);
  if (error == std::errc() && end == text.end() && unit_ == kNanosPerSecond) return {};
  return ReadAnyForm(Trim(text), decimal_comma, duration);
}

[[gnu::noinline]] ParseStatus DurationReader::ReadAnyForm(std::string_view text, bool decimal_comma,
                                                          Duration& duration) const {
  std::string_view rest = text;
  std::optional<uint64_t> nanos = TakeAmount(rest, unit_);
  if (text.empty()) {
    if (!empty_is_zero_) {
      return Reject(Cause::kDuration,
                    "the duration is empty; if that means an unanswered call, give "
                    "--empty-duration-is-zero");
    }
    nanos = 0;
  } else if (!rest.empty()) {
    nanos = text.contains(":") ? ReadClock(text) : ReadAmountsWithUnits(text);
  }
  if (!nanos) {
    return Reject(Cause::kDuration, "the duration '{:.64}' is {}", text,
                  text.starts_with('-') ? "negative" : "not of a form such as 65, 1m5s or 0:01:05");
  }
  if (text.size() > 4 && !unit_is_stated_ && MayBeGrouped(text, decimal_comma ? '.' : ',')) {
    return Reject(Cause::kDuration,
                  "the duration '{:.64}' has either a fraction or a mark for thousands; for a "
                  "fraction, give --duration-unit s",
                  text);
  }
  if (*nanos / kNanosPerSecond > UINT32_MAX) {
    return Reject(Cause::kDuration,
                  "the duration '{:.64}' is too large; if it is not in seconds, name its unit (ms, "
                  "us or ns) with --duration-unit",
                  text);
  }
  duration = {static_cast<uint32_t>(*nanos / kNanosPerSecond),
              static_cast<uint32_t>(*nanos % kNanosPerSecond)};
  return {};
}

}  // namespace calllog
