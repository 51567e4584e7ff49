#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "hbase_client/table.h"

namespace calllog {

// A table in memory. Its copies are the same table, as several processes would see it. It has no
// regions, no durability and no retries. tests/contract holds it to what the real ones do.
class FakeTable : public Table {
 public:
  std::unique_ptr<Table> Open() const { return std::make_unique<FakeTable>(*this); }

  // For injecting faults and races. The hook runs before each Put or Delete, and may throw.
  void BeforeEachChange(std::function<void()> hook) const { state_->hook = std::move(hook); }
  // How many rows Scan and Get have given.
  size_t rows_read() const { return state_->rows_read; }

  std::optional<Schema> Describe() override {
    const std::lock_guard lock(state_->mutex);
    return state_->schema;
  }

  void Create(const Schema& schema) override {
    const std::lock_guard lock(state_->mutex);
    if (!state_->schema) state_->schema = schema;
  }

  void Configure(const std::string& family, const Properties& configuration) override {
    const auto lock = LockExisting();
    Properties& stored = state_->schema->families.at(family).configuration;
    for (const auto& [key, value] : configuration) stored[key] = value;
  }

  void Put(RowBatch& rows) override {
    RunHook();
    const auto lock = LockExisting();
    for (size_t row = 0; row < rows.size(); ++row) {
      Cells& cells = state_->rows[std::string(rows.key(row))];
      for (const auto& [family, qualifier, value] : rows.cells(row)) {
        cells[{std::string(family), std::string(qualifier)}] = value;
      }
    }
  }

  std::vector<Row> Get(std::span<const std::string> keys) override {
    const auto lock = LockExisting();
    std::vector<Row> rows;
    for (const std::string& key : keys) {
      const auto found = state_->rows.find(key);
      rows.push_back(ToRow(key, found == state_->rows.end() ? Cells() : found->second, {}));
    }
    return rows;
  }

  Page Scan(const ScanRequest& request) override {
    const auto lock = LockExisting();
    Page page;
    for (auto row = state_->rows.lower_bound(request.start);; ++row) {
      page.last =
          row == state_->rows.end() || (!request.stop.empty() && row->first >= request.stop);
      if (page.last || page.rows.size() == request.limit) return page;
      const auto wanted = [&](const auto& cell) { return HasFamily(cell.first, request); };
      if (std::ranges::any_of(row->second, wanted))
        page.rows.push_back(ToRow(row->first, row->second, request));
    }
  }

  void Delete(std::span<const std::string> keys) override {
    RunHook();
    const auto lock = LockExisting();
    for (const std::string& key : keys) state_->rows.erase(key);
  }

  void DropDeleted() override {}
  bool MayHaveOtherWriters() override { return true; }
  void Refresh() override {}

 private:
  using ColumnName = std::pair<std::string, std::string>;
  using Cells = std::map<ColumnName, std::string>;

  struct State {
    std::mutex mutex;
    std::optional<Schema> schema;
    std::map<std::string, Cells> rows;
    std::function<void()> hook;
    size_t rows_read = 0;
  };

  static bool HasFamily(const ColumnName& column, const ScanRequest& request) {
    return request.family.empty() || column.first == request.family;
  }

  // The hook may replace itself.
  void RunHook() const {
    if (const std::function<void()> hook = state_->hook) hook();
  }

  std::unique_lock<std::mutex> LockExisting() const {
    std::unique_lock lock(state_->mutex);
    if (!state_->schema) throw NeedsOperator("the table does not exist");
    return lock;
  }

  Row ToRow(const std::string& key, const Cells& cells, const ScanRequest& request) const {
    ++state_->rows_read;
    Row row{.key = key};
    for (const auto& [column, value] : cells) {
      if (HasFamily(column, request) && column.second.starts_with(request.qualifier_prefix)) {
        row.cells.push_back({column.first, column.second, value});
      }
    }
    return row;
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace calllog
