#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "consumer/source.h"
#include "kafka/consumer.h"
#include "record/record_reader.h"

namespace calllog {

// All bounds are included.
struct TopicRange {
  std::string topic;
  std::optional<int32_t> partition;
  std::optional<int64_t> from_offset;
  std::optional<int64_t> to_offset;
  std::optional<int64_t> since_millis;  // by Kafka's timestamps
  std::optional<int64_t> until_millis;
};

// The records of a range that the topic held at the start. It joins no group and commits nothing.
class TopicSource : public Source {
 public:
  // Fails at once if Kafka cannot be reached, and later if it sends nothing for `timeout`.
  TopicSource(const kafka::Settings& settings, TopicRange range, Millis timeout,
              const InputSettings& input, const Layout& layout, bool dead_letters);

  bool Read(size_t records, RecordSink& sink) override;
  uint64_t done() const override;
  uint64_t total() const override { return total_; }

 private:
  kafka::Offsets ChosenPartitions();
  void Take(const kafka::Message& message, RecordSink& sink);

  const TopicRange range_;
  const Millis timeout_;
  RecordReader reader_;
  kafka::Consumer consumer_;
  kafka::Offsets next_;  // of the partitions that are not finished
  kafka::Offsets ends_;
  std::optional<kafka::Partition> last_read_;
  uint64_t total_ = 0;
  Clock::duration silence_{};
};

}  // namespace calllog
