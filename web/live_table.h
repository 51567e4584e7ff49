#pragma once

#include <memory>

#include "base/turns.h"
#include "call_table/call_table.h"

namespace calllog::web {

// The table of a server, which starts and goes on running while its store is away.
class LiveTable {
 public:
  explicit LiveTable(const TableSettings& settings)
      : settings_(settings), retrier_(settings.store.timeout) {}

  // Its reads are at most a second behind. Throws Error if it cannot be opened.
  std::shared_ptr<CallTable> Get();

  const TableSettings& settings() const { return settings_; }

 private:
  const TableSettings settings_;
  Retrier retrier_;
  Turns turns_;  // guards all below
  std::shared_ptr<CallTable> table_;
  Interval refresh_{Millis(1000)};
  Interval layout_check_{Millis(5000)};
};

}  // namespace calllog::web
