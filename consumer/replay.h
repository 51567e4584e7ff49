#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "call_table/bulk_load.h"
#include "consumer/batch_queue.h"
#include "consumer/check.h"
#include "consumer/topic_source.h"

namespace calllog {

struct ReplaySettings {
  std::vector<std::string> files;  // also folders and patterns; if there are none, the topic
  std::string state;               // where their position is kept, if anywhere
  bool follow = false;             // go on until the stop, through any outage; needs `state`
  kafka::Settings kafka;
  TopicRange range;
  Period timestamps;          // bounds for Kafka's, in the table's zone
  bool dead_letters = false;  // the input is dead letters
  InputSettings input;
  TableSettings table;
  BatchSettings batch;
  BulkSettings bulk;
  size_t rate = 0;               // records a second; 0 is no limit
  std::string dead_letter_file;  // empty for the default
};

struct ReplaySummary {
  uint64_t written = 0;
  uint64_t erased = 0;  // left out, since an erasure rule covers them
  uint64_t rejected = 0;
  FileFindings findings;
  std::string dead_letter_file;
};

// Reads files or a topic's range into a table, and logs the first few rejections. Whatever ends the
// reading early, what was read is stored whole before that is thrown. Only a bulk load
// drops it when the stop is requested.
ReplaySummary Replay(const ReplaySettings& settings, const Stop& stop);

// The next two read the same input once, without a state, and write nothing.

// Logs how the first few records are read, and counts the records that Replay would write.
ReplaySummary DryRun(const ReplaySettings& settings, const Stop& stop);

struct CheckSummary {
  std::vector<Account> accounts;
  FileFindings findings;
};

// Compares the input with the table, and writes the records that the table lacks to `missing`.
CheckSummary CheckInput(const ReplaySettings& settings, Output& missing, const Stop& stop);

}  // namespace calllog
