#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "call_table/call_table.h"

namespace calllog {

// Finds, in bounded memory, the calls whose rows may disagree: a row is missing, lacks a record, or
// has an old key. Whoever scans the table shows it each live row. Only if some calls are suspect
// does it scan again, to bring the rows of each together.
class Crosscheck {
 public:
  struct Sighting {
    RowKind kind;
    bool canonical;
    std::string key;
    RecordSet records;
  };

  struct Suspect {
    Call call;
    std::vector<Sighting> rows;  // at least one
  };

  Crosscheck(CallTable& table, const RowSelection& selection)
      : table_(table), selection_(selection) {}

  // These two are for any number of threads.
  void Add(const StoredRow& row);
  // Makes a call suspect in any case.
  void Flag(const Call& call);

  // Gives every suspect once, some thousand at a time. A few of them are innocent.
  void ForEachSuspect(const std::function<void(std::span<const Suspect>)>& visit);

 private:
  static constexpr size_t kSlots = size_t{1} << 21;

  std::atomic<uint64_t>& SlotOf(uint64_t call_hash) { return slots_[call_hash % kSlots]; }

  CallTable& table_;
  RowSelection selection_;
  // Each row adds a term to its call's slot, and the terms of rows that agree sum to zero. A slot
  // that ends at zero holds only such calls, but for a chance of one in 2^64.
  std::vector<std::atomic<uint64_t>> slots_ = std::vector<std::atomic<uint64_t>>(kSlots);
};

}  // namespace calllog
