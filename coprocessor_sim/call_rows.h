#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hbase_client/table.h"
#include "rowkey/cells.h"
#include "rowkey/record_list.h"

namespace calllog {

// One row of one kind for each record, without most repeats. They are sorted, since both stores
// take sorted rows at much less cost.
class CallRows : public RowBatch {
 public:
  // The records' lists and `layout` must outlive it.
  CallRows(Records records, RowKind kind, const Layout& layout);
  CallRows(const CallRows&) = delete;

  size_t size() const override { return rows_.size(); }
  std::string_view key(size_t row) const override { return KeyIn(rows_[row]); }
  std::span<const CellRef> cells(size_t row) override;

 private:
  struct Entry {
    uint32_t key_start;
    uint32_t key_size;
    PackedRecord record;
  };

  std::string_view KeyIn(const Entry& row) const {
    return {keys_.data() + row.key_start, row.key_size};
  }

  const RowKind kind_;
  std::string keys_;
  std::vector<Entry> rows_;
  CellMaker maker_;
  Record record_;
  std::vector<CellRef> cells_;
};

inline void PutRows(Table& table, Records records, RowKind kind, const Layout& layout) {
  CallRows rows(records, kind, layout);
  table.Put(rows);
}

}  // namespace calllog
