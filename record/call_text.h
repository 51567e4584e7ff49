// A call as text.
#pragma once

#include <string>
#include <string_view>

#include "rowkey/record.h"

namespace calllog {

inline constexpr std::string_view kCallHeader = "caller,callee,time,duration\n";
inline constexpr std::string_view kRecordHeader = "caller,callee,time,duration,fields\n";

// Appends a clean input line, with its newline.
void AppendCallLine(const Call& call, std::string& out);

// The same for a file that has kRecordHeader. The further fields are one CSV field.
void AppendRecordLine(const Call& call, std::string_view fields, std::string& out);

// For a person: an indented line for each part and each further field. The last has no newline.
std::string Describe(const Record& record);

}  // namespace calllog
