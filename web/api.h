#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/output.h"
#include "web/activity.h"
#include "web/gate.h"
#include "web/live_table.h"
#include "web/report_view.h"

namespace calllog::web {

// A request's query string.
using Parameters = std::multimap<std::string, std::string>;

// The answers that docs/web.md describes. Methods throw UsageError for a bad request, Busy, and
// Error if the store cannot be read. For any number of threads.
class Api {
 public:
  static constexpr int kMostCostlyRequests = 32;

  Api(LiveTable& table, const std::filesystem::path& report);

  // Logs what is wrong with the table and the report. Throws only UsageError.
  void Check();
  // As the last request to the store has found it.
  bool store_is_up() const { return store_problem_.text().empty(); }
  void NoteStoreProblem(const std::string& text) { store_problem_.Set(text); }

  std::string Overview(const Parameters& parameters);
  std::string Search(const Parameters& parameters);
  std::string Number(const Parameters& parameters);
  std::string Calls(const Parameters& parameters);
  std::string Legs(const Parameters& parameters);

  // Fails as early as it can, and returns what writes the rest.
  std::function<void(Output&)> CallsAsCsv(const Parameters& parameters);

 private:
  ReportView Report() { return {report_.Get(), table_}; }
  Json StatusOf(const ReportView& report) const;
  bool IsEmpty(CallTable& table);
  RecordSource RecordsOf(const Query& query);

  LiveTable& table_;
  NewestReport report_;
  const std::string report_command_;
  Problem store_problem_{"the table can be read again"};
  Problem emptiness_{"the table has calls now"};
  Gate long_reads_{"requests for numbers with many calls", 2, kMostCostlyRequests / 2 - 2};
  Gate downloads_{"downloads", kMostCostlyRequests / 2, 0};
};

}  // namespace calllog::web
