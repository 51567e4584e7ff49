#include "hbase_client/embedded/database.h"

#include <fcntl.h>
#include <rocksdb/cache.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/repeat.h"
#include "hbase_client/embedded/cell_codec.h"

namespace calllog {
namespace {

constexpr const char* kSchemaKey = "schema";
constexpr const char* kOpeningLock = "opening.lock";
constexpr int kFormat = 1;
constexpr size_t kFilteredKeyBytes = 14;

// Each reader must first replay the write-ahead log, which takes about 20 ms for each MiB. Left to
// itself, RocksDB lets the log grow until a memtable is full.
constexpr size_t kShortLogBytes = size_t{1} << 20;
constexpr Millis kFlushPeriod(10'000);

// RocksDB's own log file would be one more thing to fail on a full disk, and Debian's build aborts
// at the next write to a file that has failed.
class NoLog : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::ColumnFamilyOptions FamilyOptions() {
  rocksdb::BlockBasedTableOptions blocks;
  blocks.block_size = size_t{16} << 10;
  static const auto kCacheOfAllTables = rocksdb::NewLRUCache(size_t{48} << 20);
  blocks.block_cache = kCacheOfAllTables;
  // With its index in pieces, a file opens in a time that does not grow with its size.
  blocks.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;

  // A Get skips the files that lack its key, and a narrow scan those that lack its first bytes.
  blocks.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  blocks.partition_filters = true;

  rocksdb::ColumnFamilyOptions options;
  options.prefix_extractor.reset(rocksdb::NewCappedPrefixTransform(kFilteredKeyBytes));
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  options.merge_operator = MakeCellMerger();
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_size = size_t{32} << 20;
  // Salted keys spread each flush over the whole range, which levelled compaction keeps rewriting.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.level0_file_num_compaction_trigger = 12;
  options.level0_slowdown_writes_trigger = 40;
  options.level0_stop_writes_trigger = 60;
  options.target_file_size_base = uint64_t{1} << 30;
  return options;
}

}  // namespace

bool Database::Exists(const std::filesystem::path& folder) {
  return std::filesystem::exists(folder / "CURRENT");
}

Database::Database(const std::filesystem::path& folder, Mode mode)
    : folder_(folder), family_options_(FamilyOptions()) {
  const bool writable = mode == Mode::kWrite;
  rocksdb::DBOptions options;
  options.create_if_missing = writable;
  options.info_log = std::make_shared<NoLog>();
  // The shared cache's statistics would use the clock of a database that may have been closed.
  options.stats_dump_period_sec = 0;
  options.max_total_wal_size = uint64_t{128} << 20;
  options.max_file_opening_threads = 1;
  options.skip_stats_update_on_db_open = true;
  options.allow_fallocate = false;
  options.max_bgerror_resume_count = 0;  // after a failure, the table opens the database again
  // By default RocksDB silently drops all that follows damage in its write-ahead log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;

  std::optional<File> opening;
  if (writable) {
    options.env = &writer_env_.emplace(folder / kOpeningLock);
  } else {
    opening.emplace(folder / kOpeningLock, O_RDONLY).Lock(/*exclusive=*/false);
  }

  std::vector<std::string> names = {rocksdb::kDefaultColumnFamilyName};
  if (Exists(folder)) Check(rocksdb::DB::ListColumnFamilies(options, folder, &names));
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(names.size());
  for (const std::string& name : names) descriptors.emplace_back(name, family_options_);
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* rocks = nullptr;
  rocksdb::Status opened;
  if (mode == Mode::kFollow) {
    // The second folder would be for RocksDB's own log, so nothing is written there.
    opened = rocksdb::DB::OpenAsSecondary(options, folder, folder, descriptors, &handles, &rocks);
    followed_lock_.emplace(folder / kOpeningLock, O_RDONLY);
  } else {
    opened = writable
                 ? rocksdb::DB::Open(options, folder, descriptors, &handles, &rocks)
                 : rocksdb::DB::OpenForReadOnly(options, folder, descriptors, &handles, &rocks);
  }
  if (opened.IsCorruption()) {
    throw Error(
        "{} is damaged ({}); restore it, or move its write-ahead log (*.log) away and "
        "replay the calls that were written last",
        folder.string(), opened.ToString());
  }
  Check(opened);
  rocks_.reset(rocks);
  for (rocksdb::ColumnFamilyHandle* handle : handles) {
    handles_.emplace_back(handle);
    if (handle->GetName() != rocksdb::kDefaultColumnFamilyName) {
      families_[handle->GetName()] = handle;
    }
  }
  if (!writable) return;
  flusher_ = RepeatInBackground(kFlushPeriod, [this] {
    if (unflushed_bytes_ > kShortLogBytes) Flush();
    return kFlushPeriod;
  });
}

Database::~Database() {
  if (writer_env_) Flush();
}

// Only spares readers the write-ahead log, so a failure loses nothing.
void Database::Flush() {
  unflushed_bytes_ = 0;
  for (const auto& handle : handles_) rocks_->Flush({}, handle.get()).PermitUncheckedError();
}

bool Database::CatchUp() {
  // Families that are made later would stay unknown.
  if (!followed_lock_ || !followed_lock_->AtItsPath() || !ReadSchema()) return false;
  const File opening(followed_lock_->name(), O_RDONLY);
  opening.Lock(/*exclusive=*/false);
  return rocks_->TryCatchUpWithPrimary().ok();
}

std::optional<Schema> Database::ReadSchema() {
  std::string text;
  const rocksdb::Status status = rocks_->Get({}, kSchemaKey, &text);
  if (status.IsNotFound()) return std::nullopt;
  Check(status);
  const auto stored = ParseJson(text);
  if (stored.at("format").get<int>() > kFormat) {
    throw Error("{} was written by a later calllog; upgrade to read it", folder_.string());
  }
  Schema schema;
  for (const auto& [name, configuration] : stored.at("families").items()) {
    schema.families[name].configuration = configuration.get<Properties>();
  }
  return schema;
}

void Database::WriteSchema(const Schema& schema) {
  nlohmann::json stored = {{"format", kFormat}};
  for (const auto& [name, family] : schema.families) {
    stored["families"][name] = family.configuration;
    if (families_.contains(name)) continue;
    rocksdb::ColumnFamilyHandle* handle = nullptr;
    Check(rocks_->CreateColumnFamily(family_options_, name, &handle));
    handles_.emplace_back(handle);
    families_[name] = handle;
  }
  rocksdb::WriteBatch batch;
  Check(batch.Put(kSchemaKey, DumpJson(stored)));
  Write(batch, /*sync=*/true);
}

void Database::Write(rocksdb::WriteBatch& batch, bool sync) {
  rocksdb::WriteOptions options;
  options.sync = sync;
  options.memtable_insert_hint_per_batch = true;  // rows come sorted
  Check(rocks_->Write(options, &batch));
  Check(writer_env_->StillInPlace());
  unflushed_bytes_ += batch.GetDataSize();
  batch.Clear();
}

rocksdb::ColumnFamilyHandle* Database::Family(std::string_view name) const {
  const auto family = families_.find(name);
  if (family == families_.end()) throw Error("{} has no column family {}", folder_.string(), name);
  return family->second;
}

void Database::Check(const rocksdb::Status& status) const {
  if (status.ok()) return;
  if (status.IsIOError()) throw Unavailable("{}: {}", folder_.string(), status.ToString());
  throw Error("{}: {}", folder_.string(), status.ToString());
}

}  // namespace calllog
