// Test helpers that write and scan a Table.
#pragma once

#include <vector>

#include "hbase_client/scanner.h"

namespace calllog {

inline void PutRows(Table& table, const std::vector<Row>& rows) {
  RowList batch(rows);
  table.Put(batch);
}

inline std::vector<Row> AllRows(Scanner scanner) {
  std::vector<Row> rows;
  while (const Row* row = scanner.Next()) rows.push_back(*row);
  return rows;
}

inline std::vector<Row> AllRows(Table& table, const ScanRequest& request = {}) {
  return AllRows(Scanner(table, request));
}

}  // namespace calllog
