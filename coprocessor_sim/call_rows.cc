#include "coprocessor_sim/call_rows.h"

#include <algorithm>

namespace calllog {

CallRows::CallRows(Records records, RowKind kind, const Layout& layout)
    : kind_(kind), maker_(layout) {
  constexpr size_t kUsualKeyBytes = 50;
  keys_.reserve(records.size() * kUsualKeyBytes);
  rows_.reserve(records.size());
  for (const PackedRecord packed : records) {
    const size_t start = keys_.size();
    packed.UnpackInto(record_);
    AppendKey(record_.call, kind, layout.buckets, keys_);
    rows_.push_back(
        {static_cast<uint32_t>(start), static_cast<uint32_t>(keys_.size() - start), packed});
  }
  std::ranges::sort(rows_, {}, [this](const Entry& row) { return KeyIn(row); });

  // HBase keeps each put of a row as a version, which reads must pass over until a flush.
  Record other;
  const auto repeated = std::ranges::unique(rows_, [&](const Entry& a, const Entry& b) {
    if (KeyIn(a) != KeyIn(b)) return false;
    a.record.UnpackInto(record_);
    b.record.UnpackInto(other);
    return record_ == other;
  });
  rows_.erase(repeated.begin(), repeated.end());
}

std::span<const CellRef> CallRows::cells(size_t row) {
  // Sorted rows lie all over memory, and are nearly always read in turn. Without this, waiting for
  // them is a third of the process's time.
  const Entry& ahead = rows_[std::min(row + 8, rows_.size() - 1)];
  ahead.record.Prefetch();
  __builtin_prefetch(&KeyIn(ahead).front());
  __builtin_prefetch(&KeyIn(ahead).back());

  rows_[row].record.UnpackInto(record_);
  cells_.clear();
  for (const Column& column : maker_.CellsOf(record_.call, record_.fields, kind_)) {
    cells_.push_back({FamilyOf(kind_), column.name, column.value});
  }
  return cells_;
}

}  // namespace calllog
