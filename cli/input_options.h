#pragma once

#include "cli/options.h"
#include "record/input_settings.h"

namespace calllog::cli {

// The options that say how to read records.
void DeclareInput(Options& options, InputSettings& input);

}  // namespace calllog::cli
