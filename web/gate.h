#pragma once

#include <condition_variable>
#include <mutex>

#include "base/error.h"

namespace calllog::web {

// The server has no room for this request now.
class Busy : public Error {
 public:
  using Error::Error;
};

// Limits one costly kind of request, so that memory is bounded and cheap requests find a thread.
class Gate {
 public:
  class Pass {
   public:
    // Waits for its turn. Throws Busy if too many are waiting.
    explicit Pass(Gate& gate) : gate_(gate) {
      std::unique_lock lock(gate.mutex_);
      if (gate.arrived_ - gate.left_ == gate.most_) {
        throw Busy("{} {} are in progress already; try again in a moment", gate.most_, gate.kind_);
      }
      const uint64_t place = gate.arrived_++;
      gate.changed_.wait(lock, [&] { return place < gate.left_ + gate.running_; });
    }

    Pass(const Pass&) = delete;

    ~Pass() {
      const std::lock_guard lock(gate_.mutex_);
      ++gate_.left_;
      gate_.changed_.notify_all();
    }

   private:
    Gate& gate_;
  };

  Gate(const char* kind, uint64_t running, uint64_t waiting)
      : kind_(kind), running_(running), most_(running + waiting) {}

 private:
  const char* const kind_;
  const uint64_t running_;
  const uint64_t most_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t arrived_ = 0;
  uint64_t left_ = 0;
};

}  // namespace calllog::web
