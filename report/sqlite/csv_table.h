#pragma once

#include <filesystem>
#include <string>

#include "report/sqlite/sqlite.h"

namespace calllog {

// Makes a table of a CSV file, whose header names the columns. Values are text, so that numbers
// keep their leading zeros; an empty one is NULL. Throws Error with the line.
void LoadCsvTable(const std::filesystem::path& path, const std::string& encoding,
                  const std::string& table, sqlite::Database& database, const Stop& stop);

}  // namespace calllog
