// Owns librdkafka's handles, without its header. All that a client gave out must go before it does.
#pragma once

#include <memory>

// NOLINTBEGIN(readability-identifier-naming): the library's
struct rd_kafka_s;
struct rd_kafka_AdminOptions_s;
struct rd_kafka_conf_s;
struct rd_kafka_error_s;
struct rd_kafka_message_s;
struct rd_kafka_metadata;
struct rd_kafka_mock_cluster_s;
struct rd_kafka_NewTopic_s;
struct rd_kafka_op_s;
struct rd_kafka_queue_s;
struct rd_kafka_topic_s;
struct rd_kafka_topic_partition_list_s;
// NOLINTEND(readability-identifier-naming)

namespace calllog::kafka {

struct Destroy {
  void operator()(char* text) const;
  void operator()(rd_kafka_s* client) const;
  void operator()(rd_kafka_AdminOptions_s* options) const;
  void operator()(rd_kafka_conf_s* conf) const;
  void operator()(rd_kafka_error_s* error) const;
  void operator()(rd_kafka_message_s* message) const;
  void operator()(const struct rd_kafka_metadata* metadata) const;
  void operator()(rd_kafka_mock_cluster_s* cluster) const;
  void operator()(rd_kafka_NewTopic_s* topic) const;
  void operator()(rd_kafka_op_s* event) const;
  void operator()(rd_kafka_queue_s* queue) const;
  void operator()(rd_kafka_topic_s* topic) const;
  void operator()(rd_kafka_topic_partition_list_s* list) const;
};

template <typename Type>
using Handle = std::unique_ptr<Type, Destroy>;

using ConfHandle = Handle<rd_kafka_conf_s>;

}  // namespace calllog::kafka
