#include "base/work_limit.h"

#include <algorithm>

namespace calllog {

size_t WorkLimit::get() const {
  const std::lock_guard lock(mutex_);
  return limit_;
}

void WorkLimit::Finished(size_t items, Clock::duration time) {
  constexpr double kMostGrowth = 4;
  const double factor = Seconds(target_) / std::max(Seconds(time), Seconds(target_) / kMostGrowth);
  const auto fitting = static_cast<size_t>(static_cast<double>(items) * factor);
  const std::lock_guard lock(mutex_);
  if (time > target_) {
    limit_ = std::min(limit_, std::max(fitting, kFloor));
  } else if (Clock::now() >= held_until_) {
    limit_ = std::max(limit_, fitting);
  }
}

void WorkLimit::TimedOut(size_t items) { Hold(std::max(items / 4, kFloor)); }

void WorkLimit::Refused(size_t items) { Hold(std::max<size_t>(items / 2, 1)); }

void WorkLimit::Hold(size_t limit) {
  const std::lock_guard lock(mutex_);
  limit_ = std::min(limit_, limit);
  held_until_ = Clock::now() + std::chrono::minutes(1);
}

}  // namespace calllog
