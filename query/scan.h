#pragma once

#include <string>

#include "base/output.h"
#include "call_table/call_table.h"

namespace calllog {

// Writes a line for each of the first `limit` rows whose keys begin with `prefix`: the key, then
// TAB family:column=value for each cell. Control bytes show as \xNN.
void PrintRows(CallTable& table, const std::string& prefix, size_t limit, Output& output);

}  // namespace calllog
