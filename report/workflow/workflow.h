#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/embedded_files.h"
#include "report/sqlite/sqlite.h"

namespace calllog {

enum class EngineKind { kSqlite, kSpark };

// One [[step]] of a workflow. docs/reports.md has the keys.
struct Step {
  std::string name;
  std::string place;  // FILE:LINE
  std::vector<std::string> after;
  std::string on_error;
  bool handles_errors = false;  // it is some step's on_error, and runs only as that

  std::map<std::string, std::filesystem::path> csv_tables;
  std::vector<std::string> keep;
  std::string sql_file;
  std::string sql;
  bool capture = false;
  sqlite::Values parameters;
  sqlite::Values pragmas;
  std::map<std::string, std::string> spark_settings;
};

struct Workflow {
  // Reads and checks a workflow and its SQL files; an empty path is the built-in one. Throws
  // UsageError with the file and line.
  static Workflow Read(const std::filesystem::path& path, EngineKind engine);

  // Null if there is none.
  const Step* Find(const std::string& name) const;

  std::vector<Step> steps;
  std::string last;  // the step that follows all others; its file becomes the report
  std::vector<std::string> publish;
};

const EmbeddedFiles& BuiltInWorkflowFiles();

// Writes them into a folder, and overwrites nothing.
void CopyBuiltInWorkflow(const std::filesystem::path& folder);

}  // namespace calllog
