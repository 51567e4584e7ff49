#pragma once

#include <string>
#include <vector>

#include "report/mysql/mysql.h"
#include "report/sqlite/sqlite.h"
#include "rowkey/local_time.h"

namespace calllog {

// How MySQL's tables of months must change so that they agree with a report of whole months.
class MonthlyChanges {
 public:
  // Whether a report of whole months can be published into this table.
  static bool Covers(const std::string& table) {
    return table == "tb_call" || table == "portrait_month";
  }

  // The report must have the temporary tables that give MySQL's ids: tb_call_rows, and date_ids.
  MonthlyChanges(sqlite::Database& report, std::string table, const Period& period, Mysql& mysql);

  uint64_t size() const;
  // `target` is the table, or a copy of it.
  void Apply(const std::string& target, Mysql& mysql) const;
  const std::string& table() const { return table_; }

 private:
  sqlite::Database& report_;
  const std::string table_;
};

}  // namespace calllog
