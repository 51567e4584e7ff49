// What to tell a user whose records cannot be read. An option is advised only where the input
// settles it. Otherwise the user is shown the input, and asked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "record/column_map.h"

namespace calllog {

// The advice for named columns: "give --columns caller=src", or a question. `values` are those of
// one record, or none. `stated` is what the user has said already.
std::string AdviseByName(Names names, std::span<const std::string_view> values,
                         std::span<const ColumnChoice::Source> stated);

// Such as "lacks caller, time".
std::string DescribeMissingParts(Names names, std::span<const ColumnChoice::Source> stated);

// The advice for a line without a header, if each part has a single candidate. Otherwise a
// question, if `may_ask` and the line has anything of a call.
std::optional<std::string> AdviseByPosition(std::span<const std::string_view> values, bool may_ask);

// Why text that is not a number stands for a party, with the advice.
std::string DescribeOddParty(std::string_view text, Part part);

}  // namespace calllog
