#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/clock.h"

namespace calllog {

// Notices blocking calls that take long, while they still last. It logs a warning for them, at most
// once a minute. For any number of threads.
class StallWatch {
 private:
  struct Entry {
    Clock::time_point began;
    std::string_view server;
    std::string_view advice;
  };

 public:
  static constexpr Millis kStall{5000};

  // Lives as long as one call does. The texts must outlive it.
  class Call {
   public:
    Call(StallWatch& watch, std::string_view server, std::string_view advice);
    Call(const Call&) = delete;
    ~Call();

   private:
    StallWatch& watch_;
    std::list<Entry>::iterator entry_;
  };

  // About the oldest call, if it has stalled.
  std::optional<std::string> stall() const;

 private:
  // Returns the pause before the next look.
  Millis LogStall() const;

  mutable std::mutex mutex_;
  std::list<Entry> calls_;  // the oldest first
  std::jthread thread_;     // from the first call on
};

}  // namespace calllog
