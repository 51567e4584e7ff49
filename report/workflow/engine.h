#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "call_table/call_table.h"
#include "record/contacts.h"
#include "report/workflow/workflow.h"

namespace calllog {

// What a report is made from.
struct ReportInput {
  CallTable& table;
  Period period;
  LocalTime latest = kLatestTime;  // later calls are left out too, but do not narrow the scan
  const Contacts& contacts;
};

// What runs the steps of a workflow. The methods are called in this order, and throw Error.
class Engine {
 public:
  virtual ~Engine() = default;

  // Makes the tables that every step sees. docs/reports.md lists them.
  virtual void Load(const ReportInput& input) = 0;

  // Loads the step's CSV files, copies what it keeps, and then runs its SQL. It sees the tables of
  // the steps `after`. Returns what it captures. Several steps may run at once.
  virtual sqlite::Values Run(const Step& step, const std::vector<std::string>& after,
                             const sqlite::Values& parameters) = 0;

  // A SQLite file with those of the `wanted` tables that the step has. It may have others too.
  virtual std::filesystem::path Collect(const Step& last,
                                        const std::vector<std::string>& wanted) = 0;

  // Replaces the engine's own results of an earlier run, if it keeps any.
  virtual void Deliver(const Step& /*last*/) {}
};

}  // namespace calllog
