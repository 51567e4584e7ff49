#pragma once

#include "record/dead_letter.h"
#include "rowkey/record.h"

namespace calllog {

// Where parsed records go. Each record makes exactly one call of Accept or Reject.
class RecordSink {
 public:
  virtual ~RecordSink() = default;
  // The records from here on come from this file or partition. A name may come again.
  virtual void BeginInput(const std::string& /*name*/) {}
  virtual void Accept(const Record& record) = 0;
  virtual void Reject(DeadLetter letter) = 0;
};

}  // namespace calllog
