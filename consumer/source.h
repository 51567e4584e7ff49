#pragma once

#include <cstdint>

#include "follower/file_findings.h"
#include "record/record_sink.h"

namespace calllog {

// Records to replay: an input that ends.
class Source {
 public:
  virtual ~Source() = default;

  // Reads up to `records` records into `sink`. False at the end.
  virtual bool Read(size_t records, RecordSink& sink) = 0;

  // How much has been read, of how much, in any unit. The total is 0 if it is unknown.
  virtual uint64_t done() const = 0;
  virtual uint64_t total() const = 0;
  virtual FileFindings findings() const { return {}; }
};

}  // namespace calllog
