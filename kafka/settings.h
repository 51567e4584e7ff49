#pragma once

#include <map>
#include <string>

#include "kafka/handle.h"

namespace calllog::kafka {

using Properties = std::map<std::string, std::string>;

struct Settings {
  std::string brokers = "localhost:9092";
  Properties properties;  // the user's, for librdkafka
};

// Our defaults, then the user's properties, then those that the no-loss guarantee rests on. Throws
// UsageError for a property that is unknown, or would break the guarantee. No message shows a
// secret.
ConfHandle MakeConsumerConf(const Settings& settings, const std::string& group);
ConfHandle MakeProducerConf(const Settings& settings);

// A consumer's queue stops taking fetches at this many records. See Consumer::Poll.
inline constexpr int kQueuedRecords = 20'000;

}  // namespace calllog::kafka
