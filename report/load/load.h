#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "report/workflow/engine.h"

namespace calllog {

// SQLite files, by the names under which they are attached.
using Attachments = std::map<std::string, std::filesystem::path>;

inline constexpr size_t kLoadedFiles = 3;

// Makes, in `folder`, the tables that every step sees. docs/reports.md lists them.
Attachments Load(const ReportInput& input, const std::filesystem::path& folder, const Stop& stop);

}  // namespace calllog
