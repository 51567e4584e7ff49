#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/query.h"
#include "web/activity.h"

namespace calllog::web {

// A place among one number's records. It stays the same when records are added before it.
struct Position {
  static Position Of(const FoundRecord& record);
  // Throws UsageError.
  static Position Parse(std::string_view text);
  std::string ToString() const;

  LocalTime time;  // as stored
  std::string peer;
  uint32_t seconds = 0;
  Side side = Side::kCaller;
  std::string record;  // tells the records of one call apart
};

struct PageRequest {
  std::optional<Position> after;
  std::optional<Position> before;  // the page ends there
  uint64_t offset = 0;
  uint64_t limit = 0;
};

struct CallPage {
  std::vector<FoundRecord> records;
  bool earlier = false;  // whether there are records before the page
  bool more = false;     // and after it
};

// `records` may begin at the time of `after`.
CallPage PageOf(const PageRequest& request, const RecordSource& records);

}  // namespace calllog::web
