#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/sorter.h"
#include "rowkey/call.h"

namespace calllog {

// One number's peers, the closest first: by seconds, and then the smaller number. The anonymous one
// is left out. Its memory does not grow with the number of peers.
class PeerRanking {
 public:
  void Add(const CallView& view);

  // Visits the first `most` peers. Nothing can be added afterwards.
  void Finish(size_t most, const std::function<void(std::string_view, const Totals&)>& visit);

 private:
  static constexpr size_t kMemory = size_t{4} << 20;

  Sorter calls_{{}, kMemory};
  std::string entry_;
};

}  // namespace calllog
