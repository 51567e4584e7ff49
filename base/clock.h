#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace calllog {

using Millis = std::chrono::milliseconds;

// The steady clock, unless a unit test has put a FakeClock in its place.
class Clock {
 public:
  using duration = std::chrono::steady_clock::duration;
  using time_point = std::chrono::steady_clock::time_point;

  static time_point now() {
    const duration::rep fake = fake_ticks_.load(std::memory_order_relaxed);
    return fake == kReal ? std::chrono::steady_clock::now() : time_point(duration(fake));
  }

  // Moves fake time forward. In real time it returns false, and the caller has to wait.
  static bool Skip(duration time) {
    for (duration::rep fake = fake_ticks_; fake != kReal;) {
      const duration::rep later = fake + std::max(time, duration::zero()).count();
      if (fake_ticks_.compare_exchange_weak(fake, later)) return true;
    }
    return false;
  }

 private:
  friend class FakeClock;

  static constexpr duration::rep kReal = 0;
  static inline std::atomic<duration::rep> fake_ticks_ = kReal;
};

inline double Seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// The time left until `deadline`, rounded up and never negative.
inline Millis Until(Clock::time_point deadline) {
  return std::max(Millis(0), std::chrono::ceil<Millis>(deadline - Clock::now()));
}

// Paces a chore that is done from a loop.
class Interval {
 public:
  explicit Interval(Millis period) : period_(period), next_(Clock::now() + period) {}

  // True once a period.
  bool Due() {
    const auto now = Clock::now();
    if (now < next_) return false;
    next_ = now + period_;
    return true;
  }

 private:
  Millis period_;
  Clock::time_point next_;
};

}  // namespace calllog
