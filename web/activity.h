#pragma once

#include <functional>

#include "query/query.h"
#include "web/json.h"

namespace calllog::web {

// Gives records to a visitor.
using RecordSource = std::function<void(const std::function<void(const FoundRecord&)>&)>;

// The totals of one number's records in a period: in all, for the ten closest peers, and for each
// hour of a day, day of a month, month of a year, or year of any longer period.
Json ActivityOf(const Period& period, const RecordSource& records);

}  // namespace calllog::web
