#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "hbase_client/row.h"
#include "hbase_client/schema.h"

namespace calllog {

struct KeyRange {
  bool Holds(std::string_view key) const { return key >= start && (stop.empty() || key < stop); }

  std::string start;  // included
  std::string stop;   // excluded; empty for the end of the table
};

inline bool AnyHolds(std::span<const KeyRange> ranges, std::string_view key) {
  return std::ranges::any_of(ranges, [&](const KeyRange& range) { return range.Holds(key); });
}

struct ScanRequest {
  std::string start;   // included
  std::string stop;    // excluded; empty for the end of the table
  std::string family;  // empty for all
  // Rows come with only those cells whose qualifiers begin so. A row with none of them still comes.
  std::string qualifier_prefix;
  size_t limit = 4000;  // the most rows in a page
};

// Whole rows in key order. Wide rows make a page shorter than its limit, to bound its memory.
struct Page {
  std::vector<Row> rows;
  bool last = false;  // the range has no more rows; if false, there is at least one here
};

// The store cannot create or change a table as asked, and has changed nothing.
class CannotAdminister : public Error {
 public:
  using Error::Error;
};

// What only a client that talks to the region servers can do. For any number of threads.
class Regions {
 public:
  virtual ~Regions() = default;

  // The regions whose last call failed. It asks no server.
  virtual std::vector<KeyRange> Failing() = 0;

  // The region that holds `key`.
  virtual KeyRange Around(std::string_view key) = 0;

  // Has HBase copy an HFile into the table. Its rows go from `first` to `last`. False if those are
  // no longer in one region; then nothing was loaded.
  virtual bool Load(const std::string& path, std::string_view family, std::string_view first,
                    std::string_view last) = 0;
};

// A table in a store, which need not exist yet. Any number of threads may use one at once.
// Failures that may pass are retried inside, as the store's Retrier says; the rest throw Error.
class Table {
 public:
  virtual ~Table() = default;

  // Nothing if the table does not exist.
  virtual std::optional<Schema> Describe() = 0;

  // These two do not depend on HBase's master. Glance is Describe, except that it leaves the
  // configuration out rather than wait for it.
  virtual bool Exists() { return Describe().has_value(); }
  virtual std::optional<Schema> Glance() { return Describe(); }

  // Creates the table and its namespace. If it exists, or someone else wins the race, it is left as
  // it is: Describe it afterwards.
  virtual void Create(const Schema& schema) = 0;

  // Sets these keys in a family's configuration, and keeps all else.
  virtual void Configure(const std::string& family, const Properties& configuration) = 0;

  // Sets the given cells and keeps the rows' others. On return all are durable; after a failure any
  // of them may be.
  virtual void Put(RowBatch& rows) = 0;

  // One row for each key, in their order. One that does not exist has no cells.
  virtual std::vector<Row> Get(std::span<const std::string> keys) = 0;

  // The first page of a range. See Scanner.
  virtual Page Scan(const ScanRequest& request) = 0;

  // Removes whole rows, as durably as Put writes them.
  virtual void Delete(std::span<const std::string> keys) = 0;

  // Drops the bytes of deleted rows from the disk now, if the store leaves that to its clients.
  virtual void DropDeleted() = 0;

  // Whether another process may be writing. Reads are sure to see its writes only after Refresh.
  virtual bool MayHaveOtherWriters() = 0;
  virtual void Refresh() = 0;

  // Null unless the store is reached by HBase's own RPC.
  virtual Regions* regions() { return nullptr; }
};

}  // namespace calllog
