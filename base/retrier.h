#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/error.h"
#include "base/stall_watch.h"
#include "base/stop.h"

namespace calllog {

// The server works, but wants smaller calls or fewer of them.
class Throttled : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

// The one retry loop: repeats operations that throw Unavailable, with capped back-off and jitter.
// Threads that share a Retrier share its log lines: one when an outage begins, one a minute while
// it lasts, and one when it ends.
class Retrier {
 public:
  static constexpr std::nullopt_t kForEver = std::nullopt;

  // With a `patience`, an operation fails once that has passed, and at once on NeedsOperator.
  explicit Retrier(std::optional<Millis> patience) : patience_(patience) {}

  void Run(const std::function<void()>& operation);

  // Runs `work`, in which each Run of this thread makes one try only. False if it threw
  // Unavailable. A throttled operation is still repeated, since any other work would wait too.
  static bool TryOnce(const std::function<void()>& work);
  static bool TryingOnce();

  // Makes every Run that waits for its next try, now or later, throw Interrupted.
  void Cancel() { cancelled_.Request(); }

  uint64_t retries() const { return retries_; }

  // For the calls of an operation that may block.
  StallWatch& stalls() { return stalls_; }

  // Why an operation is failing or has stalled now, if one has.
  std::optional<std::string> outage() const;

 private:
  class FailingOperation;

  const std::optional<Millis> patience_;
  Stop cancelled_;
  StallWatch stalls_;
  std::atomic<uint64_t> retries_ = 0;

  mutable std::mutex mutex_;
  int failing_ = 0;
  std::string cause_;
  Clock::time_point began_;
  std::optional<Clock::time_point> logged_;
  bool announced_ = false;
};

}  // namespace calllog
