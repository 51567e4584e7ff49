#include "hbase_client/embedded/cell_codec.h"

#include <rocksdb/merge_operator.h>

#include <algorithm>

#include "base/varint.h"

namespace calllog {
namespace {

using CellViews = std::vector<std::pair<std::string_view, std::string_view>>;

bool AppendCells(std::string_view entry, CellViews& cells) {
  while (!entry.empty()) {
    auto& [qualifier, value] = cells.emplace_back();
    if (!TakeSized(entry, qualifier) || !TakeSized(entry, value)) return false;
  }
  return true;
}

// Sorts by qualifier. Of the cells with one qualifier, the last one stays.
void KeepNewest(CellViews& cells) {
  constexpr auto kQualifier = &CellViews::value_type::first;
  if (std::ranges::adjacent_find(cells, std::greater_equal(), kQualifier) == cells.end()) return;
  std::ranges::reverse(cells);
  std::ranges::stable_sort(cells, {}, kQualifier);
  cells.erase(std::ranges::unique(cells, {}, kQualifier).begin(), cells.end());
}

// Merges all entries of a row at once. Two at a time, a wide row would take quadratic time.
class CellMerger : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "calllog.cells"; }

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    if (in.existing_value == nullptr && in.operand_list.size() == 1) {
      out->existing_operand = in.operand_list.front();
      return true;
    }
    return Merge(in.existing_value, in.operand_list, out->new_value);
  }

  bool PartialMergeMulti(const rocksdb::Slice& /*key*/, const std::deque<rocksdb::Slice>& entries,
                         std::string* merged, rocksdb::Logger* /*logger*/) const override {
    return Merge(nullptr, entries, *merged);
  }

 private:
  static bool Merge(const rocksdb::Slice* oldest, const auto& entries, std::string& merged) {
    CellViews cells;
    if (oldest != nullptr && !AppendCells(oldest->ToStringView(), cells)) return false;
    for (const rocksdb::Slice& entry : entries) {
      if (!AppendCells(entry.ToStringView(), cells)) return false;
    }
    KeepNewest(cells);
    merged.clear();
    for (const auto& [qualifier, value] : cells) AppendCell(qualifier, value, merged);
    return true;
  }
};

}  // namespace

void AppendCell(std::string_view qualifier, std::string_view value, std::string& entry) {
  AppendSized(qualifier, entry);
  AppendSized(value, entry);
}

bool DecodeCells(std::string_view entry, const std::string& family,
                 std::string_view qualifier_prefix, std::vector<Cell>& cells) {
  thread_local CellViews views;
  views.clear();
  if (!AppendCells(entry, views)) return false;
  std::erase_if(views, [&](const auto& cell) { return !cell.first.starts_with(qualifier_prefix); });
  KeepNewest(views);
  cells.reserve(cells.size() + views.size());
  for (const auto& [qualifier, value] : views) {
    cells.push_back({family, std::string(qualifier), std::string(value)});
  }
  return true;
}

std::shared_ptr<rocksdb::MergeOperator> MakeCellMerger() { return std::make_shared<CellMerger>(); }

}  // namespace calllog
