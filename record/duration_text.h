// Lengths of time, as people and programs write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "record/rejection.h"

namespace calllog {

inline constexpr uint64_t kNanosPerSecond = 1'000'000'000;

// Takes the digits of a fraction off the front of `text`, and gives it in nanoseconds.
uint32_t TakeFraction(std::string_view& text);

// Takes a number such as 65, 65.5 or 65,5 off the front of `text`, and gives that many `unit`s in
// nanoseconds, or UINT64_MAX if they are too many.
std::optional<uint64_t> TakeAmount(std::string_view& text, uint64_t unit);

// Such as 0.25; empty for zero.
std::string FractionText(uint32_t nanos);

struct Duration {
  uint32_t seconds = 0;
  uint32_t nanos = 0;
};

// Reads a bare number, h:mm:ss, amounts with units such as 1m5s, and ISO 8601's PT1M5S.
class DurationReader {
 public:
  // `unit` is that of a bare number; empty means seconds. Throws UsageError.
  DurationReader(std::string_view unit, bool empty_is_zero);

  // `decimal_comma` says that the record comes from a place where 1.234 may mean 1234.
  ParseStatus Read(std::string_view text, bool decimal_comma, Duration& duration) const;

 private:
  ParseStatus ReadAnyForm(std::string_view text, bool decimal_comma, Duration& duration) const;

  uint64_t unit_ = kNanosPerSecond;
  bool unit_is_stated_;
  bool empty_is_zero_;
};

}  // namespace calllog
