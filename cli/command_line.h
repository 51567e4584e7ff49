#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/command.h"

namespace calllog::cli {

// Finds the command that `arguments` name and sets its options: as OptionSources says. Also
// configures the log. Returns null after printing help or the version. Throws UsageError.
Command* ParseCommandLine(std::span<const std::unique_ptr<Command>> commands,
                          std::vector<std::string> arguments, const std::string& version);

}  // namespace calllog::cli
