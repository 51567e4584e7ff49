#pragma once

#include <vector>

#include "rowkey/record_list.h"

namespace calllog {

// Where a pipeline puts its records. For any number of threads.
class RecordWriter {
 public:
  virtual ~RecordWriter() = default;

  // Takes all records, except those that an erasure rule covers. Returns the number of those.
  //
  // If `stuck` is given, the records that would have to wait for a failing region may be moved
  // there instead. They must then be written again without it.
  virtual size_t Write(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck) = 0;
};

}  // namespace calllog
