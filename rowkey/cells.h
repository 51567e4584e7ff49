#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rowkey/layout.h"
#include "rowkey/record.h"
#include "rowkey/row_key.h"

namespace calllog {

inline constexpr std::string_view kCallerFamily = "f1";
inline constexpr std::string_view kCalleeFamily = "f2";
inline constexpr std::string_view kCompanionFamily = "t";
inline constexpr std::string_view kInstantColumn = "build_time_ts";

// Each record with further fields has a cell whose name begins so. They sort before all others.
inline constexpr std::string_view kFieldsPrefix = "#";

constexpr std::string_view FamilyOf(RowKind kind) {
  return std::array{kCallerFamily, kCalleeFamily, kCompanionFamily}.at(static_cast<size_t>(kind));
}

// The name of the cell that holds these further fields.
std::string FieldsColumn(std::string_view fields);

struct Column {
  std::string_view name;
  std::string_view value;
};

// Works out the cells that a record puts into a row, which depend on it and the layout alone.
class CellMaker {
 public:
  explicit CellMaker(const Layout& layout) : layout_(layout) {}

  // In column order. They last until the next call, and no longer than the arguments.
  std::span<const Column> CellsOf(const Call& call, std::string_view fields, RowKind kind);

 private:
  void AddCallColumns(const Call& call, bool by_caller);

  const Layout& layout_;
  std::string fields_column_;
  std::string time_;
  std::string instant_;
  std::string duration_;
  std::vector<Column> columns_;
};

}  // namespace calllog
