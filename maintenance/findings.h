#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace calllog {

enum class Fault {
  kNoMirror,
  kNoCallerRow,
  kWrongSalt,
  kOldSpelling,
  kWrongCells,
  kClassicCells,
  kNotACall,
  kNoTimeRow,
  kMissingRecord,
  kErased,
};

inline constexpr size_t kFaultKinds = 10;

// What `verify` found. A row can have several faults.
struct Findings {
  struct OfKind {
    uint64_t rows = 0;
    std::vector<std::string> examples;  // a few keys
  };

  void Add(Fault fault, const std::string& key);
  uint64_t count(Fault fault) const { return faults.at(static_cast<size_t>(fault)).rows; }
  uint64_t total() const;

  // One line: how many faults, and what is left to do.
  std::string Summary(bool repaired) const;
  std::string ToText() const;
  std::string ToJson() const;

  std::map<int, uint64_t> rows_in_bucket;
  std::array<OfKind, kFaultKinds> faults;
  uint64_t repaired_rows = 0;
};

}  // namespace calllog
