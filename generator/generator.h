#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/output.h"
#include "base/stop.h"
#include "generator/traffic.h"
#include "rowkey/call.h"

namespace calllog {

struct GeneratorSettings {
  static constexpr size_t kMostSubscribers = 100'000'000;

  uint64_t seed = 1;
  size_t subscribers = 20;           // at least 2
  std::vector<std::string> numbers;  // if any, they are the subscribers
  Period period{LocalTime(2018, 1, 1), LocalTime(2019, 1, 1) - 1};
  bool realistic = false;
  std::optional<uint64_t> count;  // without one there is no end
  Millis interval{200};           // between calls, when there is no end
};

// Made-up calls. Its own numbers begin with 999, which is no country's code. One seed gives the
// same calls on every machine.
class Generator {
 public:
  // Throws UsageError for a single number.
  explicit Generator(GeneratorSettings settings);

  // It lasts until the next call.
  const Call& Next();

  // Writes input lines: `count` at once, or else one each interval until the stop.
  void WriteTo(Output& output, const Stop& stop);

 private:
  void SetNumber(uint64_t subscriber, std::string& number) const;

  const GeneratorSettings settings_;
  std::unique_ptr<Traffic> traffic_;
  Call call_;
};

}  // namespace calllog
