#include "report/workflow/workflow_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "report/load/load.h"

namespace calllog {
namespace {

constexpr size_t kMostSteps = 1000;
constexpr size_t kMostFollowed = 10 - kLoadedFiles;  // SQLite attaches ten files

bool IsWord(std::string_view text) {
  return !text.empty() && text[0] != '_' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos;
}

const Step& Named(const Workflow& workflow, const Step& by, const std::string& name) {
  if (const Step* step = workflow.Find(name)) return *step;
  std::vector<std::string> names(workflow.steps.size());
  std::ranges::transform(workflow.steps, names.begin(), &Step::name);
  throw UsageError("{}: there is no step {}{}", by.place, name, Suggestion(name, names));
}

void CheckStep(const Workflow& workflow, const Step& step) {
  const auto require = [&](bool met, std::string_view otherwise) {
    if (!met) throw UsageError("{}: {}", step.place, otherwise);
  };
  require(IsWord(step.name) && step.name != "main" && step.name != "temp",
          "a step needs a name of small letters, digits, - and _, other than main and temp");
  require(workflow.Find(step.name) == &step, "an earlier step has the same name");
  require(
      step.after.size() <= kMostFollowed,
      fmt::format("a step follows at most {} others; join some in a step between", kMostFollowed));
  require(!step.handles_errors || (step.after.empty() && step.on_error.empty()),
          "an on_error step sees what the failed one saw, and has no after or on_error of its own");
  if (!step.on_error.empty()) Named(workflow, step, step.on_error);
  for (const std::string& name : step.after) {
    require(!Named(workflow, step, name).handles_errors, "no step can follow an on_error step");
  }
  for (const auto& [table, file] : step.csv_tables) {
    require(std::filesystem::exists(file), "there is no file " + file.string());
  }
}

void CheckForCycle(const Workflow& workflow, const Step& step, std::vector<std::string>& path,
                   std::set<std::string>& cleared) {
  if (cleared.contains(step.name)) return;
  if (const auto first = std::ranges::find(path, step.name); first != path.end()) {
    throw UsageError("{}: these steps form a cycle: {} after {}", step.place,
                     fmt::join(first, path.end(), " after "), step.name);
  }
  path.push_back(step.name);
  for (const std::string& name : step.after) {
    CheckForCycle(workflow, *workflow.Find(name), path, cleared);
  }
  path.pop_back();
  cleared.insert(step.name);
}

}  // namespace

void CheckPragma(const std::string& place, std::string_view name, const sqlite::Value& value) {
  static const std::vector<std::string> kSafe = {"analysis_limit",
                                                 "automatic_index",
                                                 "cache_size",
                                                 "case_sensitive_like",
                                                 "foreign_keys",
                                                 "recursive_triggers",
                                                 "reverse_unordered_selects",
                                                 "temp_store",
                                                 "threads"};
  if (!std::ranges::contains(kSafe, name)) {
    throw UsageError("{}: sqlite.{} is refused; the safe settings are {}", place, name,
                     fmt::join(kSafe, ", "));
  }
  if (!IsWord(Lower(sqlite::ToString(value)))) {
    throw UsageError("{}: sqlite.{} takes a whole number or one word", place, name);
  }
}

std::string CheckSteps(const Workflow& workflow) {
  if (workflow.steps.size() > kMostSteps) {
    throw UsageError("{}: a workflow has at most {} steps", workflow.steps.back().place,
                     kMostSteps);
  }
  std::set<std::string> followed;
  for (const Step& step : workflow.steps) {
    CheckStep(workflow, step);
    followed.insert(step.after.begin(), step.after.end());
  }
  std::vector<std::string> path;
  std::set<std::string> cleared;
  std::vector<std::string> ends;
  for (const Step& step : workflow.steps) {
    CheckForCycle(workflow, step, path, cleared);
    if (!step.handles_errors && !followed.contains(step.name)) ends.push_back(step.name);
  }
  if (ends.size() == 1) return ends.front();
  throw UsageError("{}: nothing follows {}; one last step must join them, and becomes the report",
                   workflow.steps.back().place, fmt::join(ends, " or "));
}

}  // namespace calllog
