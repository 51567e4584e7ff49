// The SQL functions of a step. docs/reports.md says what each gives.
#pragma once

#include "report/sqlite/sqlite.h"

namespace calllog {

void AddExplodePairs(sqlite::Database& database);
void AddIsoWeek(sqlite::Database& database);
void AddStepsBefore(sqlite::Database& database);

// Empty for NULL.
inline std::string_view TextOf(sqlite3_value* value) {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {bytes, static_cast<size_t>(sqlite3_value_bytes(value))};
}

inline bool IsNull(sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; }

inline void ReturnText(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text(context, text.data(), static_cast<int>(text.size()), SQLITE_TRANSIENT);
}

}  // namespace calllog
