// What is refused before any work. Both throw UsageError.
#pragma once

#include <string>
#include <string_view>

#include "report/workflow/workflow.h"

namespace calllog {

// Passes only settings that cannot damage a file or reach outside the step, with values that are
// safe to put into SQL.
void CheckPragma(const std::string& place, std::string_view name, const sqlite::Value& value);

// Checks names and order. Returns the name of the last step.
std::string CheckSteps(const Workflow& workflow);

}  // namespace calllog
