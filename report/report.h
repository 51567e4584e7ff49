#pragma once

#include <optional>
#include <string>

#include "call_table/call_table.h"
#include "record/contacts.h"
#include "report/engines/spark_engine.h"
#include "report/mysql/mysql.h"

namespace calllog {

struct ReportSettings {
  std::string out = "report.db";
  bool replace_any = false;  // or else only a report of the same workflow
  std::string workflow;      // empty for the built-in one
  EngineKind engine = EngineKind::kSqlite;
  SparkSettings spark;
  Period period;
  std::optional<cctz::civil_day> as_of;  // later calls are left out; or else today, with all calls
  Contacts contacts;
  std::string encoding;  // of the workflow's CSV files
  MysqlSettings mysql;   // unused without a URL
};

// Loads the calls, runs the workflow and publishes. `out` is replaced only if all of that succeeds.
void MakeReport(CallTable& table, const ReportSettings& settings, const Stop& stop);

}  // namespace calllog
