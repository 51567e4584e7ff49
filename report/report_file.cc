#include "report/report_file.h"

#include <algorithm>
#include <array>

namespace calllog {
namespace {

constexpr const char* kBuiltIn = "built-in";

int64_t FormatOf(const sqlite::Database& report) {
  int64_t format = 0;
  report.Query("PRAGMA user_version", {}, [&](const auto& row) { format = row.integer(0); });
  return format;
}

// Empty if it cannot be told.
std::string WorkflowOf(const sqlite::Database& report) {
  if (!report.HasTable("report_info")) return "";
  if (FormatOf(report) == 1) {
    constexpr std::array kBuiltInTables = {
        "tb_contacts",   "tb_dimension_date", "tb_call",     "tb_intimacy",   "portrait",
        "portrait_week", "portrait_month",    "top_callers", "session_steps", "days",
        "buckets"};
    const auto has = [&](const char* table) { return report.HasTable(table); };
    return std::ranges::all_of(kBuiltInTables, has) ? kBuiltIn : "";
  }
  std::string workflow;
  report.Query("SELECT workflow FROM report_info", {},
               [&](const auto& row) { workflow = row.text(0); });
  return workflow;
}

}  // namespace

sqlite::Database OpenReport(const std::filesystem::path& path) {
  try {
    auto report = sqlite::Database::Read(path);
    if (FormatOf(report) <= kReportFormat) return report;
  } catch (const sqlite::SqlError& error) {
    throw Error("cannot read the report {}: {}", path.string(), error.what());
  }
  throw Error("{} was written by a later calllog; upgrade to read it", path.string());
}

std::string WorkflowName(const std::filesystem::path& workflow) {
  return workflow.empty() ? kBuiltIn : std::filesystem::weakly_canonical(workflow).string();
}

void CheckMadeBy(const std::filesystem::path& path, const std::string& workflow) {
  if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return;
  std::string why;
  try {
    const std::string maker = WorkflowOf(OpenReport(path));
    if (maker == workflow) return;
    why = fmt::format("{} was made by another workflow ({})", path.string(), maker);
    if (maker.empty()) why = fmt::format("{} does not say which workflow made it", path.string());
  } catch (const Error& error) {
    why = error.what();
  }
  throw UsageError("{}; give --out with another file, or with this one to replace it", why);
}

}  // namespace calllog
