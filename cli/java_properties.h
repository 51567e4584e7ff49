#pragma once

#include <string>
#include <string_view>

#include "cli/config_file.h"

namespace calllog::cli {

// The options that the Java pipeline's hbase_consumer.properties stands for. `path` is for
// messages.
ConfigFile FromJavaProperties(std::string_view text, const std::string& path);

}  // namespace calllog::cli
