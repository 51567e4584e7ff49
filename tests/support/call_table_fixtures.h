// Test helpers that create, write and scan a CallTable.
#pragma once

#include <vector>

#include "call_table/call_table.h"
#include "tests/support/fixtures.h"
#include "tests/support/table_fixtures.h"

namespace calllog {

// Returns the settings of a UTC table in an embedded store inside `directory`.
inline TableSettings MakeEmbeddedTableSettings(const Scratch& directory) {
  return {.store = {.location = directory / "store"}, .layout = {.zone = Zone()}};
}

// Returns how many were left out as erased.
inline size_t WriteRecords(CallTable& table, const std::vector<Record>& records) {
  RecordList list;
  for (const Record& record : records) list.Add(record.call, record.fields);
  return table.Write(list.all());
}

inline size_t WriteCalls(CallTable& table, const std::vector<Call>& calls) {
  RecordList list;
  for (const Call& call : calls) list.Add(call, "");
  return table.Write(list.all());
}

inline std::vector<Row> AllRows(CallTable& table) { return AllRows(table.ScanPrefix("", 1000)); }

}  // namespace calllog
