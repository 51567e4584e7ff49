#include "consumer/lag_watch.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace calllog {

std::set<kafka::Partition> LagWatch::Tick() {
  if (!period_.Due()) return {};
  constexpr Millis kTimeout(1000);
  const kafka::Offsets committed = ledger_.Committed();
  kafka::Offsets ends;
  std::optional<std::string> problem;
  try {
    consumer_.Partitions(kTimeout);
    ends = consumer_.OffsetsOfLeadersAt(kafka::kEnd, committed, kTimeout);
  } catch (const Unavailable& error) {
    problem = error.what();
  }
  const bool missed = !problem && committed.empty() && consumer_.topic_was_unknown();
  ticks_with_missed_topic_ = missed ? ticks_with_missed_topic_ + 1 : 0;

  total_ = 0;
  std::set<kafka::Partition> short_now;
  for (const auto& [partition, offset] : committed) {
    const auto end = ends.find(partition);
    if (end == ends.end()) {
      if (!problem) problem = consumer_.Name(partition) + " has no leader";
      if (failed_last_time_) metrics_.ForgetLag(kafka::Number(partition));
      continue;
    }
    const int64_t lag = std::max<int64_t>(0, end->second - std::max<int64_t>(0, offset));
    metrics_.SetLag(kafka::Number(partition), lag);
    total_ += lag;
    if (end->second < ledger_.read(partition)) short_now.insert(partition);
  }
  // One slow answer or one election is no outage.
  if (std::exchange(failed_last_time_, problem.has_value()) || !problem) {
    health_.Report(Health::Concern::kKafka, problem);
  }

  // Before Kafka 2.2, a partition's new leader may show an earlier end for a moment.
  std::set<kafka::Partition> short_twice = std::exchange(short_last_time_, short_now);
  std::erase_if(short_twice, [&](auto partition) { return !short_now.contains(partition); });
  return short_twice;
}

}  // namespace calllog
