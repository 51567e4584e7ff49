#pragma once

#include <fmt/core.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace calllog {

enum class Cause {
  kEmpty,
  kTooLong,
  kEncoding,
  kControlBytes,
  kQuotes,
  kFieldCount,
  kJson,
  kParty,
  kRoundedNumber,
  kTimeFormat,
  kNoSuchTime,
  kDuration,
};

// As in dead letters and metrics. Stored, so a name never changes.
inline constexpr std::array<std::string_view, 12> kCauseNames = {
    "empty", "too_long", "encoding",       "control_bytes", "quotes",       "field_count",
    "json",  "party",    "rounded_number", "time_format",   "no_such_time", "duration"};

constexpr std::string_view Name(Cause cause) { return kCauseNames.at(static_cast<size_t>(cause)); }

// Why a record is not a call.
struct Rejection {
  Cause cause{};
  std::string detail;  // for a person; may quote the record
};

// The outcome of parsing. The default is success.
class [[nodiscard]] ParseStatus {
 public:
  ParseStatus() = default;
  explicit ParseStatus(Rejection rejection)
      : rejection_(std::make_unique<Rejection>(std::move(rejection))) {}

  bool ok() const { return !rejection_; }
  // Only if it is not ok.
  const Rejection& rejection() const { return *rejection_; }

 private:
  std::unique_ptr<Rejection> rejection_;  // so that success is one word
};

template <typename... Args>
[[gnu::cold]] ParseStatus Reject(Cause cause, fmt::format_string<Args...> format, Args&&... args) {
  return ParseStatus({cause, fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace calllog
