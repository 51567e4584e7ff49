#include "hbase_client/embedded/embedded_table.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <fstream>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "hbase_client/embedded/cell_codec.h"
#include "hbase_client/embedded/database.h"

namespace calllog {
namespace {

constexpr const char* kWriterLock = "writer.lock";
constexpr size_t kPageBytes = size_t{2} << 20;
constexpr size_t kWriteBytes = size_t{2} << 20;

void Decode(const rocksdb::Slice& entry, const std::string& family,
            std::string_view qualifier_prefix, Row& row) {
  if (!DecodeCells(entry.ToStringView(), family, qualifier_prefix, row.cells)) {
    throw Error("the row {} is damaged in the embedded store", row.key);
  }
}

void PutRows(Database& database, RowBatch& rows) {
  rocksdb::WriteBatch batch;
  std::string entry;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (batch.GetDataSize() > kWriteBytes) database.Write(batch, /*sync=*/false);
    const std::span<const CellRef> cells = rows.cells(row);
    for (size_t i = 0; i < cells.size(); ++i) {
      AppendCell(cells[i].qualifier, cells[i].value, entry);
      if (i + 1 < cells.size() && cells[i + 1].family == cells[i].family) continue;
      database.Check(batch.Merge(database.Family(cells[i].family), rows.key(row), entry));
      entry.clear();
    }
  }
  database.Write(batch, /*sync=*/true);
}

std::vector<Row> GetRows(Database& database, std::span<const std::string> keys) {
  std::vector<Row> rows;
  rows.reserve(keys.size());
  std::string entry;
  for (const std::string& key : keys) {
    Row& row = rows.emplace_back(Row{.key = key});
    for (const auto& [family, handle] : database.families()) {
      const rocksdb::Status status = database.rocks().Get({}, handle, key, &entry);
      if (status.IsNotFound()) continue;
      database.Check(status);
      Decode(entry, family, "", row);
    }
  }
  return rows;
}

Page ScanRows(Database& database, const ScanRequest& request) {
  const rocksdb::Slice stop = request.stop;
  rocksdb::ReadOptions options;
  options.auto_prefix_mode = true;  // uses the filters only where they cannot change the result
  if (!request.stop.empty()) options.iterate_upper_bound = &stop;
  std::vector<std::pair<std::string, std::unique_ptr<rocksdb::Iterator>>> cursors;
  for (const auto& [family, handle] : database.families()) {
    if (!request.family.empty() && family != request.family) continue;
    cursors.emplace_back(family, database.rocks().NewIterator(options, handle));
    cursors.back().second->Seek(request.start);
  }

  Page page;
  for (size_t bytes = 0;;) {
    const rocksdb::Iterator* least = nullptr;
    for (const auto& [family, cursor] : cursors) {
      if (!cursor->Valid()) {
        database.Check(cursor->status());
      } else if (least == nullptr || cursor->key().compare(least->key()) < 0) {
        least = cursor.get();
      }
    }
    page.last = least == nullptr;
    if (page.last || page.rows.size() == request.limit || bytes >= kPageBytes) return page;
    Row& row = page.rows.emplace_back(Row{.key = least->key().ToString()});
    for (const auto& [family, cursor] : cursors) {
      if (!cursor->Valid() || cursor->key() != row.key) continue;
      Decode(cursor->value(), family, request.qualifier_prefix, row);
      bytes += cursor->value().size();
      cursor->Next();
    }
  }
}

void DeleteRows(Database& database, std::span<const std::string> keys) {
  rocksdb::WriteBatch batch;
  for (const std::string& key : keys) {
    for (const auto& [family, handle] : database.families()) {
      database.Check(batch.Delete(handle, key));
    }
  }
  database.Write(batch, /*sync=*/true);
}

using Footprint = std::map<std::filesystem::path, std::pair<uint64_t, int64_t>>;

// Every write changes it.
Footprint FootprintOf(const std::filesystem::path& folder) {
  Footprint files;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder, gone)) {
    const File::Status status = File::Examine(entry.path()).value_or(File::Status());
    files[entry.path()] = {status.size, status.modified};
  }
  return files;
}

// Such as "process 1234 (calllog replay)". Further arguments could be secrets.
std::string HolderOf(const File& writer_lock) {
  const std::string pid = writer_lock.ReadAt(0, 10);
  if (!AllDigits(pid)) return "it";
  std::ifstream arguments("/proc/" + pid + "/cmdline");
  std::string command;
  arguments.ignore(PATH_MAX, '\0');
  std::getline(arguments, command, '\0');
  return fmt::format("process {} (calllog {})", pid, command);
}

class EmbeddedTable : public Table {
 public:
  EmbeddedTable(std::filesystem::path folder, bool writable, Retrier& retrier)
      : folder_(std::move(folder)), writable_(writable), retrier_(retrier) {}

  std::optional<Schema> Describe() override {
    std::optional<Schema> schema;
    if (Database::Exists(folder_)) Use([&](Database& database) { schema = database.ReadSchema(); });
    return schema;
  }

  void Create(const Schema& schema) override {
    MakeFolders(folder_);
    const std::unique_lock lock(mutex_);
    if (!database_) Open();
    if (!database_->ReadSchema()) database_->WriteSchema(schema);
  }

  void Configure(const std::string& family, const Properties& configuration) override {
    Use([&](Database& database) {
      Schema schema = database.ReadSchema().value();
      Properties& stored = schema.families.at(family).configuration;
      for (const auto& [key, value] : configuration) stored[key] = value;
      database.WriteSchema(schema);
    });
  }

  void Put(RowBatch& rows) override {
    Use([&](Database& database) { PutRows(database, rows); });
  }

  std::vector<Row> Get(std::span<const std::string> keys) override {
    std::vector<Row> rows;
    Use([&](Database& database) { rows = GetRows(database, keys); });
    return rows;
  }

  Page Scan(const ScanRequest& request) override {
    Page page;
    Use([&](Database& database) { page = ScanRows(database, request); });
    return page;
  }

  void Delete(std::span<const std::string> keys) override {
    Use([&](Database& database) { DeleteRows(database, keys); });
  }

  void DropDeleted() override {
    Use([](Database& database) {
      rocksdb::CompactRangeOptions everything;
      everything.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
      everything.max_subcompactions = std::thread::hardware_concurrency();
      for (const auto& [family, handle] : database.families()) {
        database.Check(database.rocks().CompactRange(everything, handle, nullptr, nullptr));
      }
    });
    // The manifest names the first and the last key of each file that has been. Opening the
    // database replaces it, and the write-ahead log.
    stale_ = true;
    Use([](Database&) {});
  }

  bool MayHaveOtherWriters() override {
    return !writable_ && File(folder_ / kWriterLock, O_RDONLY).LockedByAnother();
  }

  void Refresh() override {
    if (writable_) return;
    const Footprint now = FootprintOf(folder_);
    if (const std::shared_lock lock(mutex_); now == footprint_) return;
    const std::unique_lock lock(mutex_);
    following_ = true;
    footprint_ = now;
    // Once the writer has ended, opening is quick, and lets go of all files that a purge has
    // removed.
    if (!database_ || !Database::Exists(folder_) || !MayHaveOtherWriters() || !database_->CatchUp())
      stale_ = true;
  }

 private:
  // After a failed write RocksDB refuses all later ones, so a retry opens the database again.
  void Use(const std::function<void(Database&)>& action) {
    retrier_.Run([&] {
      std::shared_lock lock(mutex_);
      while (!database_ || stale_) {
        lock.unlock();
        Reopen();
        lock.lock();
      }
      try {
        action(*database_);
      } catch (const Unavailable&) {
        stale_ = true;
        throw;
      }
    });
  }

  void Reopen() {
    const std::unique_lock lock(mutex_);
    if (database_ && !stale_) return;
    database_.reset();
    stale_ = false;
    if (!Database::Exists(folder_)) {
      throw NeedsOperator("{}: the table does not exist", folder_.string());
    }
    Open();
  }

  void Open() {
    if (writable_ && !(writer_lock_ && writer_lock_->AtItsPath())) {
      File lock(folder_ / kWriterLock, O_RDWR | O_CREAT);
      if (!lock.TryLock()) {
        throw Error(
            "another calllog is writing to {}, and an embedded table takes one writer at a "
            "time; stop {} first, or use HBase",
            folder_.string(), HolderOf(lock));
      }
      lock.Truncate(0);
      lock.Write(std::to_string(getpid()));
      writer_lock_.emplace(std::move(lock));
    }
    using enum Database::Mode;
    footprint_ = FootprintOf(folder_);
    database_ = std::make_unique<Database>(folder_, writable_    ? kWrite
                                                    : following_ ? kFollow
                                                                 : kRead);
  }

  const std::filesystem::path folder_;
  const bool writable_;
  Retrier& retrier_;

  std::shared_mutex mutex_;  // exclusive while database_ is replaced
  std::optional<File> writer_lock_;
  std::unique_ptr<Database> database_;
  Footprint footprint_;
  bool following_ = false;  // from the first change that a refresh has seen
  std::atomic<bool> stale_ = false;
};

}  // namespace

std::unique_ptr<Table> OpenEmbeddedTable(const std::filesystem::path& folder, bool writable,
                                         Retrier& retrier) {
  return std::make_unique<EmbeddedTable>(folder, writable, retrier);
}

}  // namespace calllog
