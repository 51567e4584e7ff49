#include "maintenance/row_validator.h"

#include <algorithm>

#include "base/text.h"

namespace calllog {
namespace {

// A key in an old spelling has cells in the same, and is one fault rather than two.
bool SameInOldSpelling(const Column& column, std::string_view stored) {
  if (column.name == "build_time") return ParseStoredTime(stored) == ParseStoredTime(column.value);
  return column.name == "duration" &&
         ParseNumber<uint32_t>(stored) == ParseNumber<uint32_t>(column.value);
}

bool IsIntactRecord(const Cell& cell) {
  return HoldsRecord(cell) && cell.qualifier == FieldsColumn(cell.value);
}

}  // namespace

bool RowValidator::CellsAreRight(const Row& row, RowKind kind, const Call& call,
                                 KeySpelling spelling) {
  const auto damaged = [](const Cell& cell) { return HoldsRecord(cell) && !IsIntactRecord(cell); };
  if (std::ranges::any_of(row.cells, damaged)) return false;
  if (kind == RowKind::kTime) return true;

  auto cell = row.cells.begin();
  for (const Column& column : maker_.CellsOf(call, "", kind)) {
    cell = std::find_if(cell, row.cells.end(), [&](const Cell& stored) {
      return stored.qualifier == column.name && stored.family == FamilyOf(kind);
    });
    if (cell == row.cells.end()) return false;
    const bool right = cell->value == column.value ||
                       (!zone_known_ && column.name == kInstantColumn) ||
                       (spelling != KeySpelling() && SameInOldSpelling(column, cell->value));
    if (!right) return false;
    ++cell;
  }
  return true;
}

bool RowValidator::HasClassicCells(const Row& row) const {
  return layout_.cells == CellSet::kLean &&
         std::ranges::contains(row.cells, "call1", &Cell::qualifier);
}

std::vector<Cell> RowValidator::ForeignCells(const Row& row, RowKind kind, const Call& call) {
  const std::span<const Column> columns = maker_.CellsOf(call, "", kind);
  std::vector<Cell> cells = row.cells;
  std::erase_if(cells, [&](const Cell& cell) {
    return cell.family == FamilyOf(kind) &&
           (IsIntactRecord(cell) || std::ranges::contains(columns, cell.qualifier, &Column::name));
  });
  return cells;
}

RecordSet RowValidator::IntactRecords(const Row& row) {
  RecordSet records;
  for (const Cell& cell : row.cells) {
    if (IsIntactRecord(cell)) records.Add(cell.value);
  }
  return records;
}

}  // namespace calllog
