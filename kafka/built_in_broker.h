#pragma once

#include <string>

#include "kafka/producer.h"

namespace calllog::kafka {

// librdkafka's mock broker, on a loopback port of this process. It keeps 5 MiB a partition in
// memory, and a group takes three seconds to form.
class BuiltInBroker {
 public:
  BuiltInBroker(const std::string& topic, int partitions);

  Settings settings() const;
  // For injecting faults.
  rd_kafka_mock_cluster_s* cluster() const { return cluster_.get(); }

 private:
  Producer host_;
  Handle<rd_kafka_mock_cluster_s> cluster_;
};

}  // namespace calllog::kafka
