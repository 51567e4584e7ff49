#pragma once

#include <atomic>
#include <utility>
#include <vector>

#include "base/work_limit.h"
#include "hbase_client/remote/server_pool.h"
#include "hbase_client/table.h"

namespace calllog {

// A table in HBase, reached through any backend. It cuts work into calls of a safe size, and
// each call is retried by itself. Calls become smaller while they are slow, throttled or too large.
//
// Each write asks for the write-ahead log, since the table's own setting can change at any time.
// It asks for an fsync too if told so, or if the table did when it was last described.
class RemoteTable : public Table {
 public:
  RemoteTable(Backend backend, bool fsync, Retrier& retrier)
      : pool_(std::move(backend), retrier), fsync_(fsync) {}

  std::optional<Schema> Describe() override;
  bool Exists() override;
  std::optional<Schema> Glance() override;
  void Create(const Schema& schema) override;
  void Configure(const std::string& family, const Properties& configuration) override;
  void Put(RowBatch& rows) override;
  std::vector<Row> Get(std::span<const std::string> keys) override;
  Page Scan(const ScanRequest& request) override;
  void Delete(std::span<const std::string> keys) override;
  void DropDeleted() override {}
  bool MayHaveOtherWriters() override { return true; }
  void Refresh() override {}

 protected:
  // Puts the rows from `next` on, and keeps that at the first one that may not be durable.
  void PutFrom(RowBatch& rows, size_t& next);
  ServerPool& pool() { return pool_; }

 private:
  static constexpr size_t kRowsOfFirstRead = 500;
  static constexpr size_t kMostRows = 1 << 20;
  static constexpr Millis kCallTime{2000};

  struct Reply {
    std::vector<Row> rows;
    size_t asked = 0;
  };

  Schema DescribeAt(Connection& server);
  Durability durability() const {
    return fsync_ || table_syncs_ ? Durability::kFsync : Durability::kSync;
  }
  // Runs a call about as many of `wanted` rows as `limit` allows. The call is given that number,
  // and returns how many it has handled, as this does.
  size_t RunLimited(WorkLimit& limit, size_t wanted,
                    const std::function<size_t(Connection&, size_t)>& call);
  // Lets `call` ask for as many of the wanted rows as should fit into one reply.
  Reply Read(size_t wanted, const std::function<std::vector<Row>(Connection&, size_t)>& call);

  ServerPool pool_;
  const bool fsync_;
  std::atomic<bool> table_syncs_ = false;
  std::atomic<Clock::time_point> next_glance_;
  WorkLimit writes_{kMostRows, kCallTime};
  WorkLimit reads_{kMostRows, kCallTime};
  // Gateways limit a reply only by its rows, so this follows the size of the rows last read.
  std::atomic<size_t> rows_per_read_ = kRowsOfFirstRead;
};

}  // namespace calllog
