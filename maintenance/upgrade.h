#pragma once

#include "base/clock.h"
#include "call_table/call_table.h"
#include "maintenance/findings.h"

namespace calllog {

// Gives a table its time view, while it may be written. Then it verifies and repairs the table,
// since commands that use the view rely on each call having all its rows under the right keys. It
// may be interrupted, and run again. `grace` is as for Verify.
Findings Upgrade(CallTable& table, Millis grace);

}  // namespace calllog
