#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "base/sorter.h"
#include "base/stop.h"
#include "report/workflow/engine.h"
#include "rowkey/record.h"

namespace calllog {

// A copy on disk of a period's records, each as both its parties see it.
class Snapshot {
 public:
  // Scans the table into a scratch file in `folder`.
  Snapshot(const ReportInput& input, const std::filesystem::path& folder, const Stop& stop);

  // Gives a number's views together, in order of time, peer, duration, side and further fields. A
  // call to oneself comes only as made. Several threads may read at once.
  void Read(const std::function<void(const RecordView&)>& visit) const;

  // How many rows of the main table those records take.
  const std::map<int, uint64_t>& rows_in_bucket() const { return rows_in_bucket_; }

 private:
  const Stop& stop_;
  Sorter views_;
  std::map<int, uint64_t> rows_in_bucket_;
};

}  // namespace calllog
