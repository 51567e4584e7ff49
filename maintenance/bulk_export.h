#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "base/stop.h"
#include "call_table/call_table.h"

namespace calllog {

// Writes the period's rows, as they are, into HFiles under a new `folder`, which appears only when
// it is whole. No file crosses a bucket's boundary. Returns the number of the main table's rows.
uint64_t ExportHFiles(CallTable& table, const Period& period, const std::filesystem::path& folder,
                      const Stop& stop);

// Shell commands that load the files, unless the target table has another layout.
std::string LoadCommands(CallTable& table, const TableName& name,
                         const std::filesystem::path& folder);

}  // namespace calllog
