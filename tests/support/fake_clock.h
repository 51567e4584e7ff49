#pragma once

#include "base/clock.h"

namespace calllog {

// While it lives, Clock::now() stands still on every thread. Only Advance and the sleeps of a Stop
// move it, and those return at once. The standard library's waits still take real time. Make it
// before the objects under test.
class FakeClock {
 public:
  FakeClock() { Clock::fake_ticks_ = start_.time_since_epoch().count(); }
  FakeClock(const FakeClock&) = delete;
  ~FakeClock() { Clock::fake_ticks_ = Clock::kReal; }

  void Advance(Clock::duration time) const { Clock::Skip(time); }
  Clock::duration elapsed() const { return Clock::now() - start_; }

 private:
  const Clock::time_point start_ = Clock::now();
};

}  // namespace calllog
