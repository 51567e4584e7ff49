#pragma once

#include <rocksdb/db.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "hbase_client/embedded/writer_env.h"
#include "hbase_client/schema.h"

namespace calllog {

// One opening of the RocksDB database that holds a table: a column family for each family, and the
// schema in the default one. A reader sees the table as it was at that moment, even beside a writer
// in another process. Methods throw Unavailable for trouble with the disk.
class Database {
 public:
  using Families = std::map<std::string, rocksdb::ColumnFamilyHandle*, std::less<>>;

  static bool Exists(const std::filesystem::path& folder);

  enum class Mode {
    kWrite,  // creates the database if it is missing
    kRead,
    kFollow,  // reads, and can catch up
  };

  Database(const std::filesystem::path& folder, Mode mode);
  Database(const Database&) = delete;
  ~Database();

  // Reads what the writer has added since. False if the database must be opened again instead.
  bool CatchUp();

  // Nothing until WriteSchema has finished, which is when the table begins to exist.
  std::optional<Schema> ReadSchema();
  void WriteSchema(const Schema& schema);

  // Leaves `batch` empty. With `sync`, it and all earlier ones are durable.
  void Write(rocksdb::WriteBatch& batch, bool sync);

  rocksdb::DB& rocks() { return *rocks_; }
  const Families& families() const { return families_; }
  rocksdb::ColumnFamilyHandle* Family(std::string_view name) const;
  void Check(const rocksdb::Status& status) const;

 private:
  void Flush();

  const std::filesystem::path folder_;
  rocksdb::ColumnFamilyOptions family_options_;
  std::optional<WriterEnv> writer_env_;
  std::optional<File> followed_lock_;
  std::unique_ptr<rocksdb::DB> rocks_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> handles_;
  Families families_;
  std::atomic<size_t> unflushed_bytes_ = 0;
  std::jthread flusher_;  // the writer's; last, so that it ends first
};

}  // namespace calllog
