#pragma once

#include "base/clock.h"
#include "call_table/call_table.h"
#include "maintenance/findings.h"

namespace calllog {

struct VerifySettings {
  Period period;
  bool repair = false;
  Millis grace{30'000};               // for another writer to finish a call's rows
  bool unfinished_time_view = false;  // also checks one that is being built
};

// Checks every row of the period, in memory that does not grow with the table.
//
// Repair gives each row of a call all records that any of them has, and deletes the rows of erased
// calls. It copies a row with an old key to its right key, with any foreign cells, and only then
// deletes it. So it may be interrupted at any moment. Keys that are not calls are left alone.
Findings Verify(CallTable& table, const VerifySettings& settings);

}  // namespace calllog
