#include "base/stall_watch.h"

#include "base/log.h"
#include "base/repeat.h"

namespace calllog {

StallWatch::Call::Call(StallWatch& watch, std::string_view server, std::string_view advice)
    : watch_(watch) {
  const std::lock_guard lock(watch_.mutex_);
  if (!watch_.thread_.joinable()) {
    watch_.thread_ = RepeatInBackground(kStall, [&watch] { return watch.LogStall(); });
  }
  entry_ = watch_.calls_.insert(watch_.calls_.end(), {Clock::now(), server, advice});
}

StallWatch::Call::~Call() {
  const std::lock_guard lock(watch_.mutex_);
  watch_.calls_.erase(entry_);
}

std::optional<std::string> StallWatch::stall() const {
  const std::lock_guard lock(mutex_);
  if (calls_.empty()) return std::nullopt;
  const Entry& oldest = calls_.front();
  const auto waited = Clock::now() - oldest.began;
  if (waited < kStall) return std::nullopt;
  return fmt::format("{}: no answer for {:.0f} s; {}", oldest.server, Seconds(waited),
                     oldest.advice);
}

Millis StallWatch::LogStall() const {
  const std::optional<std::string> text = stall();
  if (text) log::Warning("{}", *text);
  return text ? Millis(60'000) : Millis(500);
}

}  // namespace calllog
