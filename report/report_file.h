// What a report file says about itself.
#pragma once

#include <filesystem>
#include <string>

#include "report/sqlite/sqlite.h"

namespace calllog {

// The user_version of a report file. Version 1 lacks report_info.workflow.
inline constexpr int kReportFormat = 2;

// Throws Error for a file that is not SQLite, or that a later release wrote.
sqlite::Database OpenReport(const std::filesystem::path& path);

// A workflow as report_info names it: "built-in" for an empty path, or else the file's full path.
std::string WorkflowName(const std::filesystem::path& workflow);

// Throws UsageError if there is a file at `path`, and it is not known to be a report of `workflow`.
void CheckMadeBy(const std::filesystem::path& path, const std::string& workflow);

}  // namespace calllog
