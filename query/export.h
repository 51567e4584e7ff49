#pragma once

#include <cstdint>
#include <filesystem>

#include "base/output.h"
#include "base/stop.h"
#include "call_table/call_table.h"

namespace calllog {

// Writes a header, and then a clean input line for each record of the period, in no particular
// order. Returns their number. There is a fifth column only if the table has further fields.
uint64_t Export(CallTable& table, const Period& period, Output& output);

// The same into one gzip file for each day that has calls, FOLDER/day=2024-03-05/calls.csv.gz,
// always with five columns. A day's file appears, or is replaced, only when it is whole, and it
// goes when the day's calls have been removed. Throws UsageError unless the period is made of whole
// days.
uint64_t ExportDays(CallTable& table, const Period& period, const std::filesystem::path& folder,
                    const Stop& stop);

}  // namespace calllog
