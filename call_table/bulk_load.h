#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>

#include "base/progress.h"
#include "base/sorter.h"
#include "call_table/call_table.h"
#include "hbase_client/hfile/staging.h"

namespace calllog {

struct BulkSettings {
  std::string folder;  // see Staging; empty for no bulk load
  bool allow_replicated = false;
};

// Sorts records into HFiles, and has the region servers load them. Records are durable only once
// Flush has returned. Loading a record again changes nothing.
class BulkLoad : public RecordWriter {
 public:
  // Throws UsageError unless a bulk load can reach this store.
  static void CheckStore(const StoreSettings& store);

  // `job` tells this load from others that may run at the same time, and is the same when the load
  // is repeated. The references must outlive it. `retrier` is the table's.
  BulkLoad(CallTable& table, const BulkSettings& settings, std::string_view job, Retrier& retrier,
           const Stop& stop);

  size_t Write(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck) override;
  void Flush();

 private:
  // The rows that wait, as one sorter for each RowKind. An entry is a key, a zero byte, and for a
  // record with further fields the name and the value of their cell.
  struct Round {
    static constexpr size_t kMemory = size_t{64} << 20;

    Sorter& sorter(RowKind kind) { return sorters.at(static_cast<size_t>(kind)); }

    std::array<Sorter, 3> sorters{Sorter({}, kMemory), Sorter({}, kMemory), Sorter({}, kMemory)};
    std::atomic<uint64_t> records = 0;
    std::atomic<uint64_t> bytes = 0;
    std::atomic<uint64_t> rows_done = 0;
    std::shared_ptr<const ErasureRules> rules;  // those from before its first record
    bool time_view = false;
  };

  void BeginRound();
  void LoadRound();
  void LoadRows(RowKind kind, ProgressBar& bar);
  void DeleteErased(const ErasureRules& rules);

  CallTable& table_;
  const Stop& stop_;
  std::unique_ptr<hfile::Staging> staging_;
  std::shared_mutex mutex_;  // is shared while records are added
  std::unique_ptr<Round> round_;
  std::mutex progress_mutex_;
};

}  // namespace calllog
