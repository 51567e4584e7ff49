#pragma once

#include <mutex>
#include <string>
#include <utility>

#include "base/log.h"

namespace calllog::web {

// What is wrong with something, if anything. It logs each change. For any number of threads.
class Problem {
 public:
  // `recovery` is logged when the problem ends.
  explicit Problem(std::string recovery) : recovery_(std::move(recovery)) {}

  // Empty text means that all is well.
  void Set(const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(text_, text) == text) return;
    text.empty() ? log::Info("{}", recovery_) : log::Warning("{}", text);
  }

  std::string text() const {
    const std::lock_guard lock(mutex_);
    return text_;
  }

 private:
  const std::string recovery_;
  mutable std::mutex mutex_;
  std::string text_;
};

}  // namespace calllog::web
