#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "hbase_client/table.h"

namespace calllog {

// What HBase does with its write-ahead log before it answers, whatever the table's own setting.
enum class Durability { kSync, kFsync };

// One connection to a server of HBase, about one table. Its methods are those of Table, tried once.
// They throw the protocol's own exceptions, after which the connection must be dropped.
class Connection {
 public:
  // A scan gives a wider row in several pieces.
  static constexpr int kCellsPerPiece = 8;

  virtual ~Connection() = default;

  // Shortens the wait for each answer. With nothing, the usual limit applies again.
  virtual void LimitWait(std::optional<Millis> limit) = 0;

  // Needs neither the master nor any right.
  virtual bool Exists() = 0;
  // The table must exist. A user who may not read its descriptor gets as much as anybody may see.
  virtual Schema Describe() = 0;
  virtual void Create(const Schema& schema) = 0;
  virtual void Configure(const std::string& family, const Properties& configuration) = 0;
  // Sends one call's worth of rows, from `first` on and at most `most`. Returns how many.
  virtual size_t Put(RowBatch& rows, size_t first, size_t most, Durability durability) = 0;
  virtual std::vector<Row> Get(std::span<const std::string> keys) = 0;
  // So many pieces of rows, or fewer at the end of the range. They may have cells that
  // were not asked for.
  virtual std::vector<Row> Scan(const ScanRequest& request, size_t pieces) = 0;
  virtual void Delete(std::span<const std::string> keys, Durability durability) = 0;
};

// A page this large is part of a long scan, which should not push look-ups out of HBase's cache.
constexpr bool IsBulkScan(const ScanRequest& request) { return request.limit > 1000; }

// Calls visit(key, cells) for the rows of one call, and returns their number. A call stays well
// below a framed gateway's 2 MiB.
size_t VisitCall(RowBatch& rows, size_t first, size_t most, const auto& visit) {
  constexpr size_t kCallBytes = size_t{1} << 20;
  constexpr size_t kOverhead = 22;  // of a row or a cell, at most
  size_t count = 0;
  for (size_t bytes = 0; first + count < rows.size() && count < most; ++count) {
    const std::string_view key = rows.key(first + count);
    const std::span<const CellRef> cells = rows.cells(first + count);
    bytes += key.size() + kOverhead;
    for (const CellRef& cell : cells) {
      bytes += cell.family.size() + cell.qualifier.size() + cell.value.size() + kOverhead;
    }
    if (bytes > kCallBytes && count > 0) break;
    visit(key, cells);
  }
  return count;
}

// Fills `puts` with those rows by convert(key, cells, put), reusing their memory.
template <typename Put, typename Convert>
void FillCall(RowBatch& rows, size_t first, size_t most, std::vector<Put>& puts,
              const Convert& convert) {
  size_t next = 0;
  puts.resize(VisitCall(rows, first, most, [&](auto key, auto cells) {
    if (next == puts.size()) puts.emplace_back();
    convert(key, cells, puts[next++]);
  }));
}

}  // namespace calllog
