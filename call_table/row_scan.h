#pragma once

#include <functional>
#include <string>

#include "call_table/erasure_rules.h"
#include "hbase_client/table.h"
#include "rowkey/layout.h"
#include "rowkey/row_key.h"

namespace calllog {

// A row, with what its key says.
struct StoredRow {
  enum class Status { kLive, kErased, kNotACall };

  Status status = Status::kLive;
  RowKind kind = RowKind::kCaller;  // also tells the table of a row that is not a call
  RowKey key;
  bool canonical = true;  // it is under the key that calllog would write
  const Row* row = nullptr;
};

struct RowSelection {
  Period period;
  bool main_rows = true;
  bool time_rows = false;
  bool all_cells = false;      // if not, only those with further fields
  bool whole_buckets = false;  // no bucket is cut into several streams
};

// The rows of one range of keys in one table, in key order.
class RowStream {
 public:
  // `source` gives null at its end.
  RowStream(std::function<const Row*()> source, bool time_rows, const Period& period, int buckets,
            const ErasureRules& erased)
      : source_(std::move(source)),
        time_rows_(time_rows),
        period_(period),
        buckets_(buckets),
        erased_(erased) {}

  // Null at the end. The row lasts until the next call.
  const StoredRow* Next();

 private:
  const std::function<const Row*()> source_;
  const bool time_rows_;
  const Period& period_;
  const int buckets_;
  const ErasureRules& erased_;
  StoredRow stored_;
};

using StreamVisitor = std::function<void(RowStream&)>;

// Reads the rows of a period on several threads. See CallTable::ScanRows.
struct RowScan {
  void ScanTimeRows(const StreamVisitor& visit) const;
  // Reads the whole main table.
  void ScanMainRows(const StreamVisitor& visit) const;
  // Reads only the rows that the period's time rows lead to.
  void FetchMainRows(const StreamVisitor& visit) const;

  void ScanRanges(Table& table, std::vector<ScanRequest> ranges, const StreamVisitor& visit) const;

  Table& main;
  Table& companion;
  const RowSelection& selection;
  const ErasureRules& erased;
  int buckets;
  size_t threads;
};

// The keys of a period's time rows, as one range for each bucket.
std::vector<ScanRequest> TimeRanges(const Period& period, int buckets);

}  // namespace calllog
