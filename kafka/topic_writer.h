#pragma once

#include <optional>
#include <span>

#include "kafka/producer.h"

namespace calllog::kafka {

// Writes to one topic, which it creates if that is missing. Methods throw Unavailable, and may then
// be called again. For one thread.
class TopicWriter {
 public:
  // Throws UsageError for bad settings, and contacts no broker.
  TopicWriter(Settings settings, NewTopic topic);

  // Throws if the topic neither exists nor could be created. Changes nothing.
  void Check() const;
  // Returns the cluster's id.
  std::string Connect();
  // As Producer::Send.
  void Write(std::span<const Content> records);

 private:
  const Settings settings_;
  const NewTopic topic_;
  std::optional<Producer> producer_;
};

}  // namespace calllog::kafka
