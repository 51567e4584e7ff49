#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/stop.h"
#include "follower/file_findings.h"
#include "kafka/settings.h"

namespace calllog {

struct ShipSettings {
  std::vector<std::string> files;  // also folders and patterns
  kafka::Settings kafka;
  std::string topic = "calllog";
  std::string state = "calllog-ship.json";
  std::string columns;     // those that the consumer was given; they help to find a header
  bool follow = false;     // go on until the stop, through any outage
  Millis timeout{60'000};  // for an outage, without `follow`
};

struct ShipSummary {
  uint64_t records = 0;
  FileFindings findings;
};

// Sends each record of the files to the topic at least once. The saved position moves only behind
// records that Kafka has acknowledged.
ShipSummary Ship(const ShipSettings& settings, const Stop& stop);

}  // namespace calllog
