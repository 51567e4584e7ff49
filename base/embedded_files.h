#pragma once

#include <map>
#include <string_view>

namespace calllog {

// The content of files that are compiled in, by their names. See tools/cmake/embed.cmake.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace calllog
