#pragma once

#include "call_table/call_table.h"
#include "call_table/record_set.h"
#include "rowkey/cells.h"

namespace calllog {

// Compares a row with what its key says it should be. For one thread.
class RowValidator {
 public:
  explicit RowValidator(const CallTable& table)
      : layout_(table.layout()), zone_known_(table.zone_known()), maker_(layout_) {}

  // Whether it has every cell that it should, with the right value. Foreign cells are no fault.
  bool CellsAreRight(const Row& row, RowKind kind, const Call& call, KeySpelling spelling = {});

  // Whether a lean table has a row that was made for a classic one.
  bool HasClassicCells(const Row& row) const;

  // The cells that calllog would not write there.
  std::vector<Cell> ForeignCells(const Row& row, RowKind kind, const Call& call);

  // The row's records, without those whose cell is damaged.
  static RecordSet IntactRecords(const Row& row);

 private:
  const Layout& layout_;
  const bool zone_known_;
  CellMaker maker_;
};

}  // namespace calllog
