// Test helpers that depend on base/ alone.
#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"

namespace calllog {

// A folder that goes with it.
class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "calllog-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Error("cannot make {}", path_);
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

  std::string Write(const std::string& name, std::string_view content) const {
    File(*this / name, O_WRONLY | O_CREAT | O_TRUNC).Write(content);
    return *this / name;
  }

 private:
  std::string path_;
};

// Polls for up to a minute of real time.
inline bool Eventually(const std::function<bool()>& condition) {
  for (int polls = 0; !condition(); ++polls) {
    if (polls == 12'000) return false;
    std::this_thread::sleep_for(Millis(5));
  }
  return true;
}

// Matches a function that throws `Exception` with `part` in its message.
template <typename Exception = Error>
auto Fails(const std::string& part) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(part));
}

}  // namespace calllog
