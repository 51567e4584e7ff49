#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "call_table/companion.h"
#include "call_table/look_up.h"
#include "call_table/record_writer.h"
#include "call_table/row_scan.h"
#include "coprocessor_sim/observed_table.h"

namespace calllog {

struct TableSettings {
  // "TABLE in STORE", for messages.
  std::string Shown() const;

  StoreSettings store;
  TableName name{"ns_ct:calllog"};
  StatedLayout layout;
  bool allow_coprocessor = false;
  size_t scan_threads = 6;
};

// The HBase shell's commands that create the table and its companion.
std::string CreationCommands(const TableSettings& settings);

// A table of calls and its companion, whose layout has been checked. It is the one way to their
// rows. Any number of threads may use it at once.
class CallTable : public RecordWriter {
 public:
  enum class Purpose {
    kRead,    // needs only the keys
    kCheck,   // reads, and needs to know what the cells should be
    kDelete,  // needs only the keys
    kRepair,  // writes to a table that exists
    kWrite,   // creates the table if it is missing
  };

  // `before_creating` may throw to forbid it. `retrier` must outlive the table.
  CallTable(const TableSettings& settings, Purpose purpose, Retrier& retrier,
            const std::function<void()>& before_creating = {});
  // The same on tables that are already open.
  CallTable(std::unique_ptr<Table> main, std::unique_ptr<Table> companion, TableSettings settings,
            Purpose purpose, Retrier& retrier, const std::function<void()>& before_creating = {});

  // Writing.

  // Makes all rows of these records durable. Throws Error if the layout has changed meanwhile.
  size_t Write(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck) override;
  size_t Write(std::vector<PackedRecord> records) { return Write(std::move(records), nullptr); }
  // The same for their time rows alone.
  size_t WriteTimeRows(std::vector<PackedRecord> records);
  void AddObserver(std::unique_ptr<Observer> observer) { observed_.Add(std::move(observer)); }

  // Reading records. See also ScanRecords.

  calllog::LookUp LookUp(const std::string& number, const Period& period, bool erased_too = false);
  // What the rows with these sorted keys hold. Nothing for one that does not exist.
  std::vector<std::optional<RecordSet>> RecordsIn(RowKind kind, std::span<const std::string> keys);
  // The newest records that began by `latest`, the newest first. It needs the time view.
  std::vector<Record> Newest(size_t count, LocalTime latest);
  // False only if no record has ever had any.
  bool HasFurtherFields() { return companion_.state()->further_fields; }
  // Makes later reads see what other processes have written.
  void Refresh();

  // Single rows, for maintenance.

  // Calls `visit` once for each range of keys, on several threads.
  void ScanRows(const RowSelection& selection, const StreamVisitor& visit);
  // Whether a period is found through the time view. If not, the whole main table is scanned.
  bool ReadsByTime(const Period& period) {
    return period != Period() && time_view() == TimeView::kReady;
  }
  // Rows of the main table, whatever their keys are.
  Scanner ScanPrefix(const std::string& prefix, size_t page_rows);
  std::optional<std::string> FirstKeyIn(const ScanRequest& range) {
    return FirstKey(*main_, range);
  }

  std::vector<std::string> KeysOf(std::span<const Call> calls, RowKind kind) const;
  // One row for each key. One that does not exist has no cells.
  std::vector<Row> Fetch(RowKind kind, std::span<const std::string> keys);
  void Delete(RowKind kind, std::span<const std::string> keys);
  // Adds cells that calllog does not know to rows of the main table.
  void PutForeignCells(std::span<const Row> rows);
  // Drops the bytes of deleted rows from the disk now, if the store leaves that to its clients.
  void DropDeleted();

  // Erasure and the time view. Each change returns once all running writers obey it.

  // At most a second old.
  std::shared_ptr<const ErasureRules> erasure_rules() { return companion_.state()->rules; }
  void PutErasureRules(const std::vector<ErasureRule>& rules);
  void DeleteErasureRule(const std::string& id);

  TimeView time_view() { return companion_.state()->time_view; }
  // From now on writers keep the time view, and releases that cannot refuse the table.
  void BeginTimeView();
  void FinishTimeView();

  // What it is.

  const TableSettings& settings() const { return settings_; }
  const Layout& layout() const { return layout_; }
  // Asks the store whether the table has been recreated, with a layout other than layout(). It
  // does not wait for HBase's master.
  bool LayoutChanged();
  // Whether it stores no layout, and so may hold keys in old spellings or under the wrong salt.
  bool inherited() const { return inherited_; }
  // The same, until an upgrade has moved such keys.
  bool MayHoldOldKeys();
  // False only for an inherited table whose zone was not stated.
  bool zone_known() const { return zone_known_; }
  bool created() const { return created_; }
  bool embedded() const { return settings_.store.embedded(); }
  size_t scan_threads() const { return settings_.scan_threads; }
  bool MayHaveOtherWriters() { return main_->MayHaveOtherWriters(); }

 private:
  friend class BulkLoad;

  Schema Create(const std::function<void()>& before_creating);
  Properties StoredProperties(const Schema& schema);
  void Inherit(const Schema& schema, Purpose purpose);
  void PrepareCompanion(const StoredLayout& stored);
  void CreateCompanion(const std::string& further_commands = "");
  size_t WriteUnlessErased(std::vector<PackedRecord>& records,
                           const std::function<void(Records)>& put,
                           std::vector<PackedRecord>* stuck = nullptr);
  void MarkFurtherFields(Records records);
  void PutAllRows(Records records);
  void PutWhatFlows(Records records, std::vector<PackedRecord>& stuck);
  void MoveStuck(std::vector<PackedRecord>& records, std::vector<PackedRecord>& stuck);
  void DeleteCalls(std::span<const Call> calls);
  void WaitForWriters();
  void ConfirmLayoutAfterAPause();
  Table& TableOf(RowKind kind) { return kind == RowKind::kTime ? companion_.table() : *main_; }

  const TableSettings settings_;
  const Retrier& retrier_;
  std::unique_ptr<Table> main_;
  Companion companion_;
  Layout layout_;
  ObservedTable observed_{*main_, layout_};
  bool inherited_ = false;
  bool zone_known_ = true;
  bool created_ = false;
  std::atomic<bool> layout_in_doubt_ = false;  // LayoutChanged could not tell
  std::atomic<Clock::time_point> last_write_ = Clock::now();
  std::atomic<uint64_t> retries_at_last_write_ = 0;
};

}  // namespace calllog
