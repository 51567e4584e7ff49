#pragma once

#include <functional>

#include "call_table/call_table.h"
#include "rowkey/record_list.h"

namespace calllog {

// Gives each record of the period once, in no particular order. `visit` gets some thousand at a
// time, on several threads. A call that has only one of its rows, or only old keys, counts in full.
void ScanRecords(CallTable& table, const Period& period,
                 const std::function<void(const RecordList&)>& visit);

}  // namespace calllog
