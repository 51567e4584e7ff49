// JSON text to and from nlohmann's values. The library's parser and serializer take seconds to
// compile, so they are instantiated once, behind these functions.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace calllog {

// Returns a value for which is_discarded() is true if `text` is not valid JSON.
nlohmann::json ParseJson(std::string_view text);

// Returns one line if `indent` is negative. Bytes that are not UTF-8 become U+FFFD.
std::string DumpJson(const nlohmann::json& value, int indent = -1);
std::string DumpJson(const nlohmann::ordered_json& value, int indent = -1);

}  // namespace calllog
