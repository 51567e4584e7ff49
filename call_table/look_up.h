#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "call_table/erasure_rules.h"
#include "call_table/record_set.h"
#include "hbase_client/scanner.h"
#include "rowkey/row_key.h"

namespace calllog {

// The records of one number in a period, in time order and each once. Of a call to oneself, all
// records come as made and then all as received. It streams, merging one scan for each bucket.
class LookUp {
 public:
  // See CallTable::LookUp.
  LookUp(Table& table, const Layout& layout, bool old_keys, const std::string& number,
         const Period& period, std::shared_ptr<const ErasureRules> erased);

  std::optional<RecordView> Next();

 private:
  struct Cursor {
    Scanner scanner;
    LocalTime floor;  // no row still to come from it is earlier
  };

  bool TakeNextCall();
  void Advance(std::vector<Cursor>::iterator cursor);

  Period period_;
  std::shared_ptr<const ErasureRules> erased_;
  std::vector<Cursor> cursors_;
  std::map<CallView, RecordSet, InTimeOrder> pending_;
  std::vector<RecordView> ready_;  // the rest of one call's records, the next one last
  RowKey key_;
};

}  // namespace calllog
