#pragma once

#include <functional>
#include <utility>

#include "coprocessor_sim/observed_table.h"

namespace calllog {

// Writes the time row before each caller's row. So whatever a crash leaves in the main table can be
// found by its time, and a purge of a period misses nothing.
class TimeIndexer : public Observer {
 public:
  // The references must outlive it. A table can gain its time view while it is being written.
  TimeIndexer(Table& companion, const Layout& layout, std::function<bool()> enabled)
      : companion_(companion), layout_(layout), enabled_(std::move(enabled)) {}

  void PrePut(Records records) override {
    if (enabled_()) PutRows(companion_, records, RowKind::kTime, layout_);
  }

 private:
  Table& companion_;
  const Layout& layout_;
  const std::function<bool()> enabled_;
};

}  // namespace calllog
