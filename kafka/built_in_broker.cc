#include "kafka/built_in_broker.h"

#include "base/error.h"
#include "kafka/library.h"

namespace calllog::kafka {

BuiltInBroker::BuiltInBroker(const std::string& topic, int partitions)
    : host_({.brokers = ""}), cluster_(rd_kafka_mock_cluster_new(host_.handle(), 1)) {
  if (!cluster_) throw Error("cannot start the built-in broker");
  host_.Check(rd_kafka_mock_topic_create(cluster(), topic.c_str(), partitions, 1),
              "create " + topic);
}

Settings BuiltInBroker::settings() const {
  return {.brokers = rd_kafka_mock_cluster_bootstraps(cluster())};
}

}  // namespace calllog::kafka
