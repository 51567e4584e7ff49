// HBase's data model, without versions.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

struct CellRef {
  std::string_view family;
  std::string_view qualifier;
  std::string_view value;
};

struct Cell {
  auto operator<=>(const Cell&) const = default;
  CellRef ref() const { return {family, qualifier, value}; }

  std::string family;
  std::string qualifier;
  std::string value;
};

struct Row {
  bool operator==(const Row&) const = default;

  std::string key;
  std::vector<Cell> cells;  // when read, in order of family and qualifier
};

// Rows to be written, each with at least one cell. A key may repeat. Cells can be made as they are
// sent, so a large batch costs little more memory than its keys. For one thread.
class RowBatch {
 public:
  virtual ~RowBatch() = default;

  virtual size_t size() const = 0;
  virtual std::string_view key(size_t row) const = 0;
  // They last until the next call.
  virtual std::span<const CellRef> cells(size_t row) = 0;
};

// A batch of rows that are already in memory, and outlive it.
class RowList : public RowBatch {
 public:
  explicit RowList(std::span<const Row> rows) : rows_(rows) {}

  size_t size() const override { return rows_.size(); }
  std::string_view key(size_t row) const override { return rows_[row].key; }

  std::span<const CellRef> cells(size_t row) override {
    cells_.clear();
    for (const Cell& cell : rows_[row].cells) cells_.push_back(cell.ref());
    return cells_;
  }

 private:
  std::span<const Row> rows_;
  std::vector<CellRef> cells_;
};

}  // namespace calllog
