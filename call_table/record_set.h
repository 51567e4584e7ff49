#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "hbase_client/row.h"
#include "rowkey/cells.h"

namespace calllog {

inline bool HoldsRecord(const Cell& cell) { return cell.qualifier.starts_with(kFieldsPrefix); }

// The records of one call, as one or more of its rows hold them. Whatever their keys look like, the
// rows of a call are merged here.
class RecordSet {
 public:
  void Clear() { fields_.clear(); }

  void Add(std::string_view fields) {
    if (!fields_.contains(fields)) fields_.emplace(fields);
  }

  void Add(const Row& row) {
    for (const Cell& cell : row.cells) {
      if (HoldsRecord(cell)) Add(cell.value);
    }
  }

  void Add(const RecordSet& other) { fields_.insert(other.fields_.begin(), other.fields_.end()); }

  // A record without further fields is the same as any record of its call.
  bool Contains(std::string_view fields) const {
    return fields.empty() || fields_.contains(fields);
  }

  // Gives each record's further fields, in order. A call with none is one record.
  void ForEach(const auto& visit) const {
    if (fields_.empty()) visit(std::string_view());
    for (const std::string& fields : fields_) visit(std::string_view(fields));
  }

  bool operator==(const RecordSet&) const = default;

 private:
  std::set<std::string, std::less<>> fields_;
};

}  // namespace calllog
