#include "consumer/consume.h"

#include <algorithm>

#include "base/log.h"
#include "consumer/group_member.h"
#include "consumer/status_server.h"

namespace calllog {
namespace {

std::unique_ptr<DeadLetterSink> MakeDeadLetterSink(const ConsumeSettings& settings) {
  if (!settings.dead_letter_file.empty()) {
    if (!settings.dead_letter_topic.empty()) {
      throw UsageError("give --dead-letter-topic or --dead-letter-file, not both");
    }
    return MakeDeadLetterFile(settings.dead_letter_file);
  }
  if (settings.dead_letter_topic == settings.topic) {
    throw UsageError("--dead-letter-topic cannot be the topic that is read");
  }
  const std::string topic = settings.dead_letter_topic.empty() ? settings.topic + ".dead-letters"
                                                               : settings.dead_letter_topic;
  return MakeDeadLetterTopic(settings.kafka, topic, /*spare_file=*/topic + ".jsonl");
}

// A group with offsets has stored calls somewhere. If not here, the store's name is likely wrong,
// and going on would split its calls over two places.
void RefuseIfGroupHasOffsets(const ConsumeSettings& settings, kafka::Consumer& consumer,
                             Retrier& retrier) {
  kafka::Offsets committed;
  retrier.Run([&] { committed = consumer.Committed(consumer.Partitions()).offsets; });
  if (std::ranges::any_of(committed, [](const auto& entry) { return entry.second >= 0; })) {
    throw Error(
        "there is no table {}, yet the group {} has already read from {}; check --store and "
        "--table, or create the table with calllog init",
        settings.table.Shown(), settings.group, settings.topic);
  }
}

}  // namespace

ConsumeSummary Consume(const ConsumeSettings& settings, const Stop& stop) {
  const Parser checked_before_any_work(settings.input, Layout());
  const auto dead_letters = MakeDeadLetterSink(settings);
  Retrier retrier(Retrier::kForEver);
  Metrics metrics;
  Health health(retrier);
  std::optional<StatusServer> server;
  if (settings.metrics_listen) server.emplace(*settings.metrics_listen, metrics, health);
  std::optional<kafka::Consumer> consumer;
  const auto connect = [&] { consumer.emplace(settings.kafka, settings.topic, settings.group); };
  connect();

  std::optional<CallTable> table;
  try {
    // Until the first record is read, a stop has nothing to wait for.
    const std::stop_callback cancel(stop.token(), [&] { retrier.Cancel(); });
    table.emplace(settings.table, CallTable::Purpose::kWrite, retrier,
                  [&] { RefuseIfGroupHasOffsets(settings, *consumer, retrier); });
    retrier.Run([&] { consumer->Partitions(); });
    retrier.Run([&] { dead_letters->Check(); });
  } catch (const Interrupted&) {
    return {};
  }
  table->AddObserver(metrics.MakeRowCounter(table->layout().buckets));
  log::Info("reading {} as {} into {}{}", settings.topic, settings.group,
            table->created() ? "the new table " : "", settings.table.Shown());

  RecordReader reader(settings.input, table->layout(), /*dead_letters=*/false);
  Pipeline pipeline(settings.batch, *table, *dead_letters, retrier, metrics);
  RejectionWatch rejections(pipeline, health);
  for (;; connect()) {
    GroupMember member({*consumer, reader, pipeline, rejections, retrier, metrics, health, stop},
                       settings.rate, settings.exit_at_end);
    if (member.Run() == GroupMember::Outcome::kFinished) break;
  }
  return {.written = static_cast<uint64_t>(metrics.written.Value()),
          .erased = static_cast<uint64_t>(metrics.erased.Value()),
          .dead_letters = rejections.count(),
          .lost_offsets = static_cast<uint64_t>(metrics.lost_offsets.Value())};
}

}  // namespace calllog
