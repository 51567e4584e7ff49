#pragma once

#include <cstddef>
#include <mutex>

#include "base/clock.h"

namespace calllog {

// How many items to put into one piece of work, so that it takes about a target time. It learns
// from the pieces that were done. For any number of threads.
class WorkLimit {
 public:
  // Slowness alone takes the limit no lower, since it need not come from the size.
  static constexpr size_t kFloor = 64;

  WorkLimit(size_t first_limit, Millis target) : target_(target), limit_(first_limit) {}

  size_t get() const;

  void Finished(size_t items, Clock::duration time);
  // After these two, the limit does not grow for a minute.
  void TimedOut(size_t items);
  void Refused(size_t items);

 private:
  void Hold(size_t limit);

  const Millis target_;
  mutable std::mutex mutex_;
  size_t limit_;
  Clock::time_point held_until_;
};

}  // namespace calllog
