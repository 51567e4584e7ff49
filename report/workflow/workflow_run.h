#pragma once

#include "report/workflow/engine.h"

namespace calllog {

// Runs each step as soon as those that it follows are done. `parameters` beat the steps' own. After
// a failure, steps that do not depend on it still run; then the first one is thrown.
void RunWorkflow(const Workflow& workflow, const sqlite::Values& parameters, Engine& engine,
                 const Stop& stop);

}  // namespace calllog
