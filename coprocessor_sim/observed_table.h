// HBase's pre-put and post-put hooks, run in the client. Unlike a region observer, they see only
// the puts of this process, see them in batches, and cannot change or veto them.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "coprocessor_sim/call_rows.h"
#include "hbase_client/table.h"

namespace calllog {

// Its hooks are called from any number of threads at once. An exception fails the put, which may
// then be repeated, so they must be idempotent.
class Observer {
 public:
  virtual ~Observer() = default;

  // Before the records' caller rows are sent.
  virtual void PrePut(Records /*records*/) {}
  // Once those rows are durable.
  virtual void PostPut(Records /*records*/) {}
};

class ObservedTable {
 public:
  // Both must outlive it.
  ObservedTable(Table& table, const Layout& layout) : table_(table), layout_(layout) {}

  // Observers run in the order of adding. Add them before the first put.
  void Add(std::unique_ptr<Observer> observer) { observers_.push_back(std::move(observer)); }

  // Returns when the records' caller rows, and all that the observers wrote, are durable.
  void Put(Records records) {
    if (records.empty()) return;
    for (const auto& observer : observers_) observer->PrePut(records);
    PutRows(table_, records, RowKind::kCaller, layout_);
    for (const auto& observer : observers_) observer->PostPut(records);
  }

 private:
  Table& table_;
  const Layout& layout_;
  std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace calllog
