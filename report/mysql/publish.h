#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/mysql/mysql.h"
#include "report/sqlite/sqlite.h"
#include "rowkey/local_time.h"

namespace calllog {

using NumberFilter = std::function<bool(std::string)>;

// Throws UsageError unless a report of this period can be published.
void CheckPublishable(const std::vector<std::string>& tables, const Period& period);

// Replaces the rows of `tables` in MySQL with the report's, so that readers see all old rows or all
// new ones. For a period, it replaces only the totals of those months, and updates their years.
//
// tb_contacts and tb_dimension_date are only added to, and the tables that refer to them take their
// ids. The exception is a contact that was `erased`: of that, only what the report holds stays.
void Publish(sqlite::Database& report, const std::vector<std::string>& tables, const Period& period,
             const MysqlSettings& settings, const NumberFilter& erased);

}  // namespace calllog
