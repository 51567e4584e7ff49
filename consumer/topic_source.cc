#include "consumer/topic_source.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "consumer/message_reader.h"

namespace calllog {

using kafka::Offsets;
using kafka::Partition;

TopicSource::TopicSource(const kafka::Settings& settings, TopicRange range, Millis timeout,
                         const InputSettings& input, const Layout& layout, bool dead_letters)
    : range_(std::move(range)),
      timeout_(timeout),
      reader_(input, layout, dead_letters),
      consumer_(settings, range_.topic, "calllog-replay") {  // the library wants a group's name
  const Offsets partitions = ChosenPartitions();
  const Offsets oldest = consumer_.OffsetsAt(kafka::kBeginning, partitions);
  ends_ = consumer_.OffsetsAt(kafka::kEnd, partitions);
  // Timestamps need not be in order. So the start can be looked up, but the end must be read to.
  const Offsets starts =
      range_.since_millis
          ? consumer_.OffsetsAt(std::max<int64_t>(0, *range_.since_millis), partitions)
          : oldest;
  for (auto& [partition, end] : ends_) {
    if (range_.to_offset && *range_.to_offset < end) end = *range_.to_offset + 1;
    if (range_.from_offset && *range_.from_offset < oldest.at(partition)) {
      log::Warning("Kafka has deleted the offsets of {} before {}", consumer_.Name(partition),
                   oldest.at(partition));
    }
    const auto start = std::max(starts.at(partition), range_.from_offset.value_or(0));
    if (starts.at(partition) < 0 || start >= end) continue;
    next_[partition] = start;
    total_ += static_cast<uint64_t>(end - start);
  }
  consumer_.Assign(next_);
}

Offsets TopicSource::ChosenPartitions() {
  Offsets all = consumer_.Partitions();
  if (!range_.partition) return all;
  if (!all.contains(Partition(*range_.partition))) {
    throw UsageError("{} has the partitions 0 to {}", range_.topic, all.size() - 1);
  }
  return {{Partition(*range_.partition), kafka::kNoOffset}};
}

bool TopicSource::Read(size_t records, RecordSink& sink) {
  for (; records > 0 && !next_.empty(); --records) {
    const auto before = Clock::now();
    const kafka::Message* message = consumer_.Poll(Millis(100));
    silence_ = message != nullptr ? Clock::duration() : silence_ + (Clock::now() - before);
    if (silence_ > timeout_) {
      throw Error("Kafka has sent nothing of {} for {:g} s (--timeout)", range_.topic,
                  Seconds(timeout_));
    }
    if (message == nullptr) break;
    Take(*message, sink);
  }
  return !next_.empty();
}

void TopicSource::Take(const kafka::Message& message, RecordSink& sink) {
  const Partition partition = message.partition;
  const auto next = next_.find(partition);
  if (next == next_.end()) return;
  const auto end = ends_.at(partition);
  if (message.offset > next->second && consumer_.OldestFetchable(partition) > next->second) {
    throw Error("Kafka deleted records of {} from offset {} while they were being replayed",
                consumer_.Name(partition), next->second);
  }
  // The last offsets may be transaction markers, which only the partition's end reveals.
  const bool is_record = !message.partition_end;
  next->second = message.offset + 1;
  if (!is_record || next->second >= end) {
    next_.erase(next);
    consumer_.Pause({{partition, end}}, true);
  }
  if (!is_record || message.offset >= end) return;

  const int64_t millis = message.timestamp;
  if (millis < range_.since_millis.value_or(millis) ||
      millis > range_.until_millis.value_or(millis)) {
    return;
  }
  if (std::exchange(last_read_, partition) != partition) sink.BeginInput(consumer_.Name(partition));
  ReadMessage(consumer_, message, reader_, sink);
}

uint64_t TopicSource::done() const {
  uint64_t left = 0;
  for (const auto& [partition, next] : next_) {
    left += static_cast<uint64_t>(ends_.at(partition) - next);
  }
  return total_ - left;
}

}  // namespace calllog
