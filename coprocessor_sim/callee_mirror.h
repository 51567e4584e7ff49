#pragma once

#include "coprocessor_sim/observed_table.h"

namespace calllog {

// Writes the callee's row after each caller's row.
class CalleeMirror : public Observer {
 public:
  // Both must outlive it.
  CalleeMirror(Table& table, const Layout& layout) : table_(table), layout_(layout) {}

  void PostPut(Records records) override { PutRows(table_, records, RowKind::kMirror, layout_); }

 private:
  Table& table_;
  const Layout& layout_;
};

}  // namespace calllog
