#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "base/turns.h"
#include "call_table/erasure_rules.h"
#include "call_table/stored_layout.h"
#include "hbase_client/store.h"

namespace calllog {

enum class TimeView {
  kOff,
  kBuilding,  // writers keep it, and readers cannot rely on it yet
  kReady,
};

// The table beside a table of calls. It holds the time rows, the erasure rules, and a row of state.
// It need not exist. For any number of threads.
//
// Other processes change the state and the rules. A writer looks at them before and after each
// write, and trusts what it has read for one lease. So once a lease has passed after a change, each
// write has either ended or will see the change.
class Companion {
 public:
  static constexpr Millis kLease{1000};

  struct State {
    bool exists = false;
    Properties layout;  // a copy, for whoever cannot see the table's schema
    TimeView time_view = TimeView::kOff;
    bool further_fields = false;  // set before the first record that has any
    std::string rules_version;
    std::shared_ptr<const ErasureRules> rules = std::make_shared<ErasureRules>();
  };

  static TableName NameFor(const TableName& main);
  // The shell's commands that create it, with this state.
  static std::string CreationCommands(const TableName& main, const StoredLayout& layout,
                                      TimeView time_view);

  // What MarkFurtherFields writes, for a bulk load.
  static Row FurtherFieldsRow();

  explicit Companion(std::unique_ptr<Table> table) : table_(std::move(table)) {}

  // At most a lease old.
  std::shared_ptr<const State> state();
  // Makes the next call of state() ask the store.
  void Expire();
  bool HasTimeRows();

  // These need the table to exist.
  void SetLayout(const StoredLayout& layout, TimeView time_view);
  void MarkFurtherFields();
  // Replaces a rule with the same id.
  void PutRule(const ErasureRule& rule);
  void DeleteRule(const std::string& id);

  Table& table() { return *table_; }

 private:
  State ReadState();
  std::shared_ptr<const ErasureRules> ReadRules();
  void AnnounceNewRules();
  void Put(const Row& row);

  const std::unique_ptr<Table> table_;
  // It never turns false: a table that vanishes is an outage, and not a table without a time view.
  std::atomic<bool> exists_ = false;
  Turns turns_;  // guards the two below
  std::shared_ptr<const State> state_ = std::make_shared<State>();
  std::optional<Clock::time_point> read_at_;
  std::atomic<bool> expired_ = false;
};

}  // namespace calllog
