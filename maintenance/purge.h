#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "call_table/call_table.h"

namespace calllog {

struct PurgeTarget {
  std::optional<std::string> number;  // as caller or callee
  Period period;
  // An erasure, which keeps these calls out for good. If not, a bad load is undone.
  bool lasting = true;
};

struct PurgeCounts {
  uint64_t caller_rows = 0;
  uint64_t callee_rows = 0;
  uint64_t time_rows = 0;
};

PurgeCounts CountRows(CallTable& table, const PurgeTarget& target);

// Stores a rule that covers the target, so that no writer or repair brings its calls back, and then
// deletes all their rows. The rule covers no call that begins later. A second run finishes what an
// interrupted one left.
PurgeCounts Purge(CallTable& table, const PurgeTarget& target);

// Deletes the period's rows that a rule covers, and returns their number.
uint64_t DeleteErasedRows(CallTable& table, const Period& period);

// A table of the rules, for a person.
std::string ListRules(const ErasureRules& rules);

// Throws UsageError if there is no such rule.
void ForgetRule(CallTable& table, const std::string& id);

}  // namespace calllog
