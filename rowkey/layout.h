#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rowkey/zone.h"

namespace calllog {

enum class CellSet {
  kClassic,  // all six cells
  kLean,     // build_time_ts alone: the key holds the rest
};

constexpr std::string_view Name(CellSet cells) {
  return cells == CellSet::kClassic ? "classic" : "lean";
}

constexpr std::optional<CellSet> ParseCellSet(std::string_view name) {
  for (const CellSet cells : {CellSet::kClassic, CellSet::kLean}) {
    if (name == Name(cells)) return cells;
  }
  return std::nullopt;
}

inline constexpr int kMaxBuckets = 100;

// All that a table's rows depend on besides their calls. It is fixed when the table is made.
struct Layout {
  bool operator==(const Layout&) const = default;

  int buckets = 6;
  Zone zone;
  CellSet cells = CellSet::kClassic;
  std::string country;  // such as DE: numbers are stored in E.164. Empty: as they are written.
};

}  // namespace calllog
