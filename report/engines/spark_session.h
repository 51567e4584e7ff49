#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "report/engines/spark_job.h"
#include "report/workflow/step_results.h"

namespace calllog {

struct SparkTable {
  std::string database;    // that holds its files
  std::string definition;  // in SQLite's words, if it was declared with columns
  std::string indexes;
};

using SparkTables = std::map<std::string, SparkTable>;  // by their names in lower case

// One step on Spark: a session, and an empty database of its own. It understands SQLite's ways to
// declare a table and an index, so that most SQL runs on both engines. For one thread.
class SparkSession {
 public:
  SparkSession(SparkJob& job, const Step& step);

  static std::string DatabaseOf(std::string step_name);

  // Lets the step read these tables by their bare names, unless others already have them.
  void See(const SparkTables& tables);
  // Makes a table that it sees one of its own. Unless it will be changed, its files are shared.
  void Keep(const std::string& name, SparkTable table, bool will_change);
  // Makes a copy of a SQLite table whose columns are all text.
  void Import(const sqlite::Database& database, const std::string& table);
  // Runs the step's SQL. Returns what it captures.
  sqlite::Values RunSql(const sqlite::Values& parameters);

  SparkJob::Json Ask(SparkJob::Json request, const SparkJob::OnRow& on_row = {});
  void Run(const std::string& sql);

  // Without the temporary ones.
  const SparkTables& tables() const { return tables_; }

 private:
  void RunStatement(std::string_view sql, const SparkJob::Json& parameters, StepResults& results);
  void Own(const std::string& name, bool temporary, std::string definition);

  SparkJob& job_;
  const Step& step_;
  const std::string database_;
  std::set<std::string> seen_;
  SparkTables tables_;
};

sqlite::Value FromSpark(const SparkJob::Json& value);

}  // namespace calllog
