#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hbase_client/table.h"

namespace calllog {

// Streams a range, a page at a time. The store keeps nothing between pages, so a scan outlives a
// slow reader and a restarted gateway.
class Scanner {
 public:
  // The request's limit is the size of a page.
  Scanner(Table& table, ScanRequest request);

  // Null at the end. The row lasts until the next call.
  Row* Next();

 private:
  Table* table_;
  ScanRequest request_;
  Page page_;
  size_t next_ = 0;
};

// The first key after all that begin with `prefix`; empty if there is none.
std::string PrefixEnd(std::string_view prefix);

std::optional<std::string> FirstKey(Table& table, ScanRequest range);

// Visits those rows of the sorted keys that exist, each with the place of its key. It scans where
// the keys are dense, and then gets only the cells that `request` asks for.
void FindRows(Table& table, std::span<const std::string> keys, ScanRequest request,
              const std::function<void(size_t, const Row&)>& visit);

// Cuts a range where its keys branch. Gives at least `parts` ranges if there are enough keys.
std::vector<ScanRequest> SplitRange(Table& table, const ScanRequest& range, size_t parts);

}  // namespace calllog
