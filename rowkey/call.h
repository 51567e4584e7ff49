#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "rowkey/local_time.h"

namespace calllog {

// The part of a record that its row keys hold.
struct Call {
  bool operator==(const Call&) const = default;

  std::string caller;
  std::string callee;
  LocalTime time;  // when it began, in the table's zone
  uint32_t seconds = 0;
};

// Each call is stored twice: as its caller sees it, and as its callee does.
enum class Side { kCaller, kCallee };

constexpr Side Opposite(Side side) { return side == Side::kCaller ? Side::kCallee : Side::kCaller; }

// A call as one of its parties, the owner, sees it.
struct CallView {
  bool operator==(const CallView&) const = default;

  const std::string& owner() const { return side == Side::kCaller ? call.caller : call.callee; }
  const std::string& peer() const { return side == Side::kCaller ? call.callee : call.caller; }

  Call call;
  Side side = Side::kCaller;
};

// For the views of one owner. The two views of a call to oneself are neighbours, the caller's
// first.
struct InTimeOrder {
  bool operator()(const CallView& left, const CallView& right) const {
    return std::tie(left.call.time, left.peer(), left.call.seconds, left.side) <
           std::tie(right.call.time, right.peer(), right.call.seconds, right.side);
  }
};

struct Totals {
  void Add(const Call& call) {
    ++calls;
    seconds += call.seconds;
  }

  uint64_t calls = 0;
  uint64_t seconds = 0;
};

}  // namespace calllog
