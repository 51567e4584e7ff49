#include "consumer/metrics.h"

#include <prometheus/text_serializer.h>

#include <array>

#include "rowkey/row_key.h"

namespace calllog {
namespace {

using prometheus::Counter;
using prometheus::Family;
using Bounds = prometheus::Histogram::BucketBoundaries;

template <typename Builder>
auto& Register(prometheus::Registry& registry, Builder builder, const std::string& name,
               const std::string& help) {
  return builder.Name("calllog_" + name).Help(help).Register(registry);
}

Family<Counter>& Counters(prometheus::Registry& registry, const std::string& name,
                          const std::string& help) {
  return Register(registry, prometheus::BuildCounter(), name + "_total", help);
}

class RowCounter : public Observer {
 public:
  RowCounter(Family<Counter>& counters, int buckets) : counters_(counters), buckets_(buckets) {}

  void PostPut(Records records) override {
    std::array<double, kMaxBuckets> counts{};
    Record record;
    for (const PackedRecord packed : records) {
      packed.UnpackInto(record);
      ++counts.at(BucketOf(record.call.caller, record.call.time, buckets_));
      ++counts.at(BucketOf(record.call.callee, record.call.time, buckets_));
    }
    for (size_t bucket = 0; bucket < counts.size(); ++bucket) {
      if (counts[bucket] == 0) continue;
      counters_.Add({{"bucket", fmt::format("{:02}", bucket)}}).Increment(counts[bucket]);
    }
  }

 private:
  Family<Counter>& counters_;
  const int buckets_;
};

}  // namespace

Metrics::Metrics()
    : records(Counters(registry_, "records", "Records read").Add({})),
      written(
          Counters(registry_, "calls", "Records written, whether or not they were new").Add({})),
      erased(Counters(registry_, "erased", "Records left out by an erasure rule").Add({})),
      retries(Counters(registry_, "retries", "Operations that failed and are repeated").Add({})),
      commit_failures(Counters(registry_, "commit_failures", "Offset commits that failed").Add({})),
      lost_offsets(
          Counters(registry_, "lost_offsets", "Offsets deleted before they were read").Add({})),
      rewinds(Counters(registry_, "rewinds", "Times that a partition's log had changed").Add({})),
      ready(Register(registry_, prometheus::BuildGauge(), "ready", "1 while /readyz answers 200")
                .Add({})),
      flush_records(
          Register(registry_, prometheus::BuildHistogram(), "flush_records", "Records in a batch")
              .Add({}, Bounds{1, 3, 10, 29, 30, 100, 1000})),
      flush_seconds(Register(registry_, prometheus::BuildHistogram(), "flush_seconds",
                             "From a batch's first record until all of it is durable")
                        .Add({}, Bounds{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300})),
      dead_letters_(Counters(registry_, "dead_letters", "Records kept as dead letters")),
      rows_(Counters(registry_, "rows", "Rows written to the main table")),
      lag_(Register(registry_, prometheus::BuildGauge(), "lag_records",
                    "Offsets between the committed one and the partition's end")) {
  // A series that appears with its first event hides that event from rate().
  for (size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    dead_letters(static_cast<Cause>(cause));
  }
}

Counter& Metrics::dead_letters(Cause cause) {
  return dead_letters_.Add({{"cause", std::string(Name(cause))}});
}

void Metrics::SetLag(int partition, int64_t lag) {
  lag_.Add({{"partition", std::to_string(partition)}}).Set(static_cast<double>(lag));
}

void Metrics::ForgetLag(int partition) {
  lag_.Remove(&lag_.Add({{"partition", std::to_string(partition)}}));
}

std::unique_ptr<Observer> Metrics::MakeRowCounter(int buckets) {
  return std::make_unique<RowCounter>(rows_, buckets);
}

std::string Metrics::ToText() const {
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace calllog
