#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <memory>
#include <string>

#include "coprocessor_sim/observed_table.h"
#include "record/rejection.h"

namespace calllog {

// What a run counts. docs/operations.md describes each. For any number of threads.
class Metrics {
  prometheus::Registry registry_;

 public:
  Metrics();

  prometheus::Counter& dead_letters(Cause cause);
  void SetLag(int partition, int64_t lag);
  void ForgetLag(int partition);

  // An observer that counts the rows of each bucket. It must not outlive this.
  std::unique_ptr<Observer> MakeRowCounter(int buckets);

  // In Prometheus's text format.
  std::string ToText() const;

  prometheus::Counter& records;
  prometheus::Counter& written;
  prometheus::Counter& erased;
  prometheus::Counter& retries;
  prometheus::Counter& commit_failures;
  prometheus::Counter& lost_offsets;
  prometheus::Counter& rewinds;
  prometheus::Gauge& ready;
  prometheus::Histogram& flush_records;
  prometheus::Histogram& flush_seconds;

 private:
  prometheus::Family<prometheus::Counter>& dead_letters_;
  prometheus::Family<prometheus::Counter>& rows_;
  prometheus::Family<prometheus::Gauge>& lag_;
};

}  // namespace calllog
