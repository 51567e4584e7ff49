// Row keys in the encodings of the Java pipeline.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "rowkey/row_key.h"

namespace calllog {

// A row's key in each spelling that the Java pipeline is known to write, ours first.
inline std::vector<std::string> SpellingsOf(const CallView& view, int bucket) {
  const std::vector<std::string> parts = Split(KeyOf(view.call, RowKindOf(view.side), 1), '_');
  std::vector<std::string> keys;
  for (const std::string& time : {parts[2], LongTime(view.call.time)}) {
    for (const std::string& duration : std::set{parts[5], std::to_string(view.call.seconds)}) {
      keys.push_back(fmt::format("{:02}_{}_{}_{}_{}_{}", bucket, parts[1], time, parts[3], parts[4],
                                 duration));
    }
  }
  return keys;
}

}  // namespace calllog
