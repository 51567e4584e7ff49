#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/output.h"
#include "base/sorter.h"
#include "base/stop.h"
#include "call_table/call_table.h"
#include "record/record_sink.h"

namespace calllog {

// What became of the records of one file or partition. Each is counted exactly once.
struct Account {
  bool operator==(const Account&) const = default;

  std::string input;
  uint64_t stored = 0;
  uint64_t missing = 0;
  uint64_t rejected = 0;
  uint64_t erased = 0;
  uint64_t repeated = 0;  // the same as another record, of this input or an earlier one
};

Account TotalOf(std::span<const Account> accounts);

// The lines of a table for a person, with a total if there are several accounts.
std::vector<std::string> Tabulate(std::vector<Account> accounts);

// Finds out whether a table holds the records that it is given, and writes nothing to the table.
// A record counts as stored only if each of its rows holds it. The records are sorted in scratch
// files, once for each kind of row, so any number of them take bounded memory.
class Check : public RecordSink {
 public:
  // `table` must outlive it.
  explicit Check(CallTable& table) : table_(table), rules_(table.erasure_rules()) {}

  // Must come before the first record.
  void BeginInput(const std::string& name) override;
  void Accept(const Record& record) override;
  void Reject(DeadLetter /*letter*/) override { ++accounts_.at(current_).rejected; }

  // Compares, and writes the missing records as CSV that replay reads. Throws Interrupted.
  std::vector<Account> Finish(Output& missing, const Stop& stop);

 private:
  struct Chunk;
  // Takes a record, its input, and whether the row holds it.
  using Verdict = std::function<void(const Record&, uint32_t, bool)>;

  void AddRecordsOfTable(const Stop& stop);
  void Compare(Sorter& sorter, RowKind kind, bool look_up, const Stop& stop,
               const Verdict& verdict);
  void Settle(std::vector<Chunk>& chunks, RowKind kind, bool look_up, const Verdict& verdict);

  CallTable& table_;
  const std::shared_ptr<const ErasureRules> rules_;
  std::vector<Account> accounts_;
  std::map<std::string, uint32_t> places_;  // in accounts_
  uint32_t current_ = 0;
  Period period_{kLatestTime, kEarliestTime};  // of the records so far
  std::string entry_;
  std::unique_ptr<Sorter> sorter_ = std::make_unique<Sorter>();  // for the next comparison
};

}  // namespace calllog
