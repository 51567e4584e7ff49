#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "report/sqlite/sqlite.h"

namespace calllog {

// Appends rows to a table, many in a statement. Values are given one after another, row by row.
class TableFiller {
 public:
  TableFiller(sqlite::Database& database, std::string_view table);

  TableFiller& operator<<(std::string_view text);
  TableFiller& operator<<(std::nullptr_t) { return Add(nullptr); }
  TableFiller& operator<<(std::integral auto number) { return Add(static_cast<int64_t>(number)); }
  TableFiller& Add(sqlite::Value value);

  // Rows that wait are dropped without it.
  void Finish();

 private:
  TableFiller& Added();
  sqlite::Statement PrepareFor(size_t values) const;
  void Insert(sqlite::Statement& statement);

  sqlite::Database& database_;
  const std::string table_;
  const size_t columns_;
  std::vector<sqlite::Value> values_;
  size_t waiting_ = 0;
  sqlite::Statement full_batch_;
};

}  // namespace calllog
