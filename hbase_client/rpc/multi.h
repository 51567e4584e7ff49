#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hbase_client/rpc/locator.h"

namespace calllog::rpc {

// One call with puts, gets or deletes for any regions of one server. It can be used again, and then
// reuses its memory.
class Multi {
 public:
  void Clear();

  // The new action. `region` must last until the call has run.
  pb::Action& Add(const Region& region);
  std::string& cells() { return cells_; }

  // Returns one row for each get, in their order, or nothing for other actions. Throws if any
  // action has failed, and tells `locator` how each region has done.
  std::vector<Row> Run(Cluster& cluster, Locator& locator, Millis timeout);

  // Reads the reply to a request into `rows`, by the actions' indexes, and returns an exception for
  // each region, or null. Gets that the server has put off stay in `request`; all else is removed.
  static std::vector<std::exception_ptr> ReadReply(pb::MultiRequest& request,
                                                   const pb::MultiResponse& response,
                                                   std::string_view cells, std::vector<Row>& rows);

 private:
  pb::MultiRequest request_;
  pb::MultiResponse response_;
  std::string cells_;
  std::vector<const Region*> regions_;
  uint32_t actions_ = 0;
};

}  // namespace calllog::rpc
