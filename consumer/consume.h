#pragma once

#include <optional>
#include <string>

#include "base/address.h"
#include "call_table/call_table.h"
#include "consumer/batch_queue.h"
#include "kafka/settings.h"
#include "record/input_settings.h"

namespace calllog {

struct ConsumeSettings {
  kafka::Settings kafka;
  std::string topic = "calllog";
  std::string group = "hbase_consumer_group";
  TableSettings table;
  InputSettings input;
  BatchSettings batch;
  size_t rate = 0;  // records a second; 0 is no limit
  bool exit_at_end = false;
  std::string dead_letter_topic;  // with neither of these, TOPIC.dead-letters
  std::string dead_letter_file;
  std::optional<Address> metrics_listen;
};

struct ConsumeSummary {
  uint64_t written = 0;
  uint64_t erased = 0;
  uint64_t dead_letters = 0;
  uint64_t lost_offsets = 0;
};

// Drains a topic into a table, through any outage of either, until the stop or the end. On return
// all that was read is durable and committed.
ConsumeSummary Consume(const ConsumeSettings& settings, const Stop& stop);

}  // namespace calllog
