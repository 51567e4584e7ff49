#pragma once

#include <span>
#include <string>

#include "kafka/client.h"
#include "kafka/settings.h"

namespace calllog::kafka {

// It gets the broker's default replication.
struct NewTopic {
  static constexpr int kBrokersDefault = -1;

  std::string name;
  int partitions = kBrokersDefault;
  Properties configuration;
};

// An idempotent producer with acks=all. For one thread.
class Producer : public Client {
 public:
  explicit Producer(const Settings& settings);

  // One that exists is left alone. A `trial` only asks whether the brokers would create it.
  void CreateTopic(const NewTopic& topic, bool trial = false);

  // Returns when all are acknowledged. After Unavailable, any of them may have been written.
  void Send(const std::string& topic, std::span<const Content> records);

 private:
  static ConfHandle WithDeliveryReports(ConfHandle conf);

  int failure_ = 0;  // the library's error code
};

}  // namespace calllog::kafka
