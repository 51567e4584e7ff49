#pragma once

#include <set>

#include "consumer/health.h"
#include "consumer/metrics.h"
#include "consumer/offset_ledger.h"
#include "kafka/consumer.h"

namespace calllog {

// Asks the brokers every few seconds where the partitions end. That gives the lag even while they
// are paused, and shows whether Kafka and the topic are still there. A lag that is unknown has
// no gauge.
class LagWatch {
 public:
  LagWatch(kafka::Consumer& consumer, const OffsetLedger& ledger, Metrics& metrics, Health& health)
      : consumer_(consumer), ledger_(ledger), metrics_(metrics), health_(health) {}

  // May block for a second or two while Kafka is away. Returns the partitions that end before what
  // was read of them.
  std::set<kafka::Partition> Tick();

  int64_t total() const { return total_; }

  // Whether the library keeps missing a topic that the brokers have. From 2.4 to 2.8, a recreated
  // topic can damage its cache of metadata, and that client then never gets partitions again.
  bool client_is_stuck() const { return ticks_with_missed_topic_ >= 4; }

 private:
  kafka::Consumer& consumer_;
  const OffsetLedger& ledger_;
  Metrics& metrics_;
  Health& health_;
  Interval period_{Millis(3000)};
  bool failed_last_time_ = false;
  int ticks_with_missed_topic_ = 0;
  std::set<kafka::Partition> short_last_time_;
  int64_t total_ = 0;
};

}  // namespace calllog
