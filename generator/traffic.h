// Who calls whom, and when.
#pragma once

#include <cstdint>
#include <memory>

#include "rowkey/local_time.h"

namespace calllog {

// A call between two different subscribers, who are counted from zero.
struct PlannedCall {
  uint64_t caller = 0;
  uint64_t callee = 0;
  LocalTime time;
  uint32_t seconds = 0;
};

class Traffic {
 public:
  virtual ~Traffic() = default;
  virtual PlannedCall Next() = 0;
};

// Any pair at any time.
std::unique_ptr<Traffic> MakeRandomTraffic(uint64_t seed, uint64_t subscribers, Period period);

// A few heavy callers, circles of contacts, a daily rhythm, unanswered calls and redials. `calls`
// of them fill the period in time order; after those it starts over.
std::unique_ptr<Traffic> MakeRealisticTraffic(uint64_t seed, uint64_t subscribers, Period period,
                                              uint64_t calls);

}  // namespace calllog
