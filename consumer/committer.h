#pragma once

#include <future>
#include <optional>
#include <string>
#include <utility>

#include "consumer/health.h"
#include "consumer/metrics.h"
#include "consumer/offset_ledger.h"
#include "kafka/consumer.h"

namespace calllog {

// Commits what a ledger allows, one commit at a time so that none overtakes another. A commit that
// fails is made again later; at worst its records are delivered again.
//
// Kafka deletes a group's offsets with their topic. That may be the only sign that the topic was
// recreated, and a commit would hide it. So each commit first checks that they are still there.
class Committer {
 public:
  Committer(kafka::Consumer& consumer, OffsetLedger& ledger, Metrics& metrics, Health& health)
      : consumer_(consumer), ledger_(ledger), metrics_(metrics), health_(health) {}

  // Never blocks. Starts a commit about once a second.
  void Tick();
  // Commits now, and waits up to `timeout` for the outcome.
  void CommitNow(Millis timeout);

  // Must come before the consumer is closed.
  void AwaitCheck() const;

  // Whether a commit was left out since the last call, because the group's offsets were gone.
  bool TakeLossOfOffsets() { return std::exchange(offsets_are_gone_, false); }

 private:
  void Start();
  bool Await(Millis timeout);
  void Finish(std::optional<std::string> problem);

  kafka::Consumer& consumer_;
  OffsetLedger& ledger_;
  Metrics& metrics_;
  Health& health_;
  Interval period_{Millis(1000)};
  bool under_way_ = false;
  bool offsets_are_gone_ = false;
  std::future<bool> check_;  // true once the commit is sent
};

}  // namespace calllog
