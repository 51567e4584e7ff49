#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/stop.h"
#include "consumer/source.h"
#include "rowkey/layout.h"

namespace calllog {

// Throws Error for the first of `paths` that is not a readable file. "-" is standard input.
// Returns their total size, or 0 if one is a pipe.
uint64_t CheckFiles(const std::vector<std::string>& paths);

// The records, or the dead letters, of files in turn. `total` is what CheckFiles returned.
std::unique_ptr<Source> MakeFileSource(std::vector<std::string> paths, uint64_t total,
                                       const InputSettings& input, const Layout& layout,
                                       bool dead_letters, const Stop& stop);

}  // namespace calllog
