#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "call_table/call_table.h"
#include "rowkey/record.h"

namespace calllog {

// Cleans a number that a user typed, as input is cleaned. Text that is no number is taken as it is.
// Throws UsageError.
std::string CleanTypedParty(const std::string& text);

// A further field must have exactly this value. An empty one means that the record lacks the field.
struct FieldCondition {
  // NAME=VALUE. Throws UsageError.
  static FieldCondition Parse(std::string_view text);

  std::string name;
  std::string value;
};

struct Query {
  std::vector<std::string> numbers;
  Period period;
  std::optional<Zone> zone;  // of the period and of the times in the result, if not the table's
  std::optional<Side> side;
  std::optional<std::string> peer;
  std::vector<FieldCondition> where;
  uint64_t limit = UINT64_MAX;
  LocalTime stored_from = kEarliestTime;  // where to go on, in the table's zone
};

struct FoundRecord : RecordView {
  LocalTime stored_time;  // in the table's zone, whatever the query's is
};

// The period in the table's zone. Around a change of the clocks it may be wider than the query's.
// Throws UsageError if the table's zone is needed and unknown.
Period StoredPeriod(const CallTable& table, const Query& query);

// Gives the numbers' records in time order. A call to oneself comes once: as made, unless only
// those received are asked for.
void RunQuery(CallTable& table, const Query& query,
              const std::function<void(const FoundRecord&)>& emit);

}  // namespace calllog
