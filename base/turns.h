#pragma once

#include <exception>
#include <functional>
#include <mutex>

#include "base/clock.h"
#include "base/error.h"
#include "base/retrier.h"

namespace calllog {

// Lets threads ask a server one at a time. When one fails, so do all that were waiting behind it.
// Otherwise a server that hangs would cost the last of them the timeouts of all.
class Turns {
 public:
  void Run(const std::function<void()>& work) {
    const auto arrived = Clock::now();
    const std::lock_guard lock(mutex_);
    if (failure_ && failed_at_ > arrived) std::rethrow_exception(failure_);
    try {
      work();
    } catch (const Error&) {
      if (Retrier::TryingOnce()) throw;  // the others may be more patient
      failure_ = std::current_exception();
      failed_at_ = Clock::now();
      throw;
    }
  }

 private:
  std::mutex mutex_;
  std::exception_ptr failure_;
  Clock::time_point failed_at_;
};

}  // namespace calllog
