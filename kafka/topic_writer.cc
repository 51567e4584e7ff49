#include "kafka/topic_writer.h"

#include <utility>

#include "base/error.h"

namespace calllog::kafka {

TopicWriter::TopicWriter(Settings settings, NewTopic topic)
    : settings_(std::move(settings)), topic_(std::move(topic)) {
  CheckTopicName(topic_.name);
  MakeProducerConf(settings_);
}

void TopicWriter::Check() const {
  Producer producer(settings_);
  if (!producer.PartitionsOf(topic_.name)) producer.CreateTopic(topic_, /*trial=*/true);
}

std::string TopicWriter::Connect() {
  Write({});
  return producer_->ClusterId();
}

void TopicWriter::Write(std::span<const Content> records) {
  try {
    if (!producer_ && !producer_.emplace(settings_).PartitionsOf(topic_.name)) {
      producer_->CreateTopic(topic_);
    }
    producer_->Send(topic_.name, records);
  } catch (const Unavailable&) {
    producer_.reset();  // its failure may be fatal, or its topic gone
    throw;
  }
}

}  // namespace calllog::kafka
