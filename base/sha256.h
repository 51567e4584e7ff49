#pragma once

#include <string>
#include <string_view>

namespace calllog {

// Appends the first `digits` hexadecimal digits of the hash, in small letters. There are 64.
void AppendSha256(std::string_view bytes, size_t digits, std::string& out);

}  // namespace calllog
