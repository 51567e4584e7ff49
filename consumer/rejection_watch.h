#pragma once

#include <bitset>
#include <cstdint>

#include "consumer/health.h"
#include "record/record_sink.h"

namespace calllog {

// Passes records on, and tells an operator of rejected ones without flooding the log or quoting
// them.
class RejectionWatch : public RecordSink {
 public:
  RejectionWatch(RecordSink& next, Health& health) : next_(next), health_(health) {}

  void Accept(const Record& record) override;
  void Reject(DeadLetter letter) override;

  // Unready while most recent records are rejected: then the settings or the sender are wrong.
  void UpdateHealth();

  uint64_t count() const { return rejections_; }

 private:
  void Push(bool rejected) { recent_[records_++ % recent_.size()] = rejected; }

  RecordSink& next_;
  Health& health_;
  std::bitset<128> recent_;
  uint64_t records_ = 0;
  uint64_t rejections_ = 0;
  std::bitset<kCauseNames.size()> logged_;
  Interval log_again_{Millis(60'000)};
};

}  // namespace calllog
