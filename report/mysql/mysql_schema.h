#pragma once

#include <string>

#include "report/mysql/mysql.h"
#include "report/sqlite/sqlite.h"

namespace calllog {

// Creates a report's table in MySQL if it is missing. One that exists is altered only as far as it
// must be: to a transactional engine, a primary key, 64-bit totals, names in any script, and keys
// that are compared exactly.
void PrepareTable(const sqlite::Database& report, const std::string& table, Mysql& mysql);

}  // namespace calllog
