#include "kafka/settings.h"

#include <array>
#include <cstdio>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "kafka/library.h"

namespace calllog::kafka {
namespace {

// With every alias. A client ignores those of the other kind.
const Properties& Guarantees() {
  static const Properties kGuarantees = {
      {"enable.auto.commit", "false"},       {"auto.commit.enable", "false"},
      {"enable.auto.offset.store", "false"}, {"auto.offset.reset", "earliest"},
      {"isolation.level", "read_committed"}, {"check.crcs", "true"},
      {"enable.partition.eof", "true"},      {"allow.auto.create.topics", "false"},
      {"enable.idempotence", "true"},        {"acks", "all"},
      {"request.required.acks", "all"},      {"delivery.report.only.error", "false"},
  };
  return kGuarantees;
}

std::vector<std::string> KnownProperties() {
  char* text = nullptr;
  size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  if (stream == nullptr) return {};
  rd_kafka_conf_properties_show(stream);
  std::fclose(stream);
  const Handle<char> owner(text);
  std::vector<std::string> names;
  for (const std::string& line : Split({text, size}, '\n')) {
    if (line.contains(" | ")) names.push_back(line.substr(0, line.find(' ')));
  }
  return names;
}

void Set(rd_kafka_conf_t& conf, const Properties& properties) {
  for (const auto& [key, value] : properties) {
    std::array<char, 512> reason{};
    const auto result =
        rd_kafka_conf_set(&conf, key.c_str(), value.c_str(), reason.data(), reason.size());
    if (result == RD_KAFKA_CONF_UNKNOWN) {
      throw UsageError("librdkafka {} has no property {}{}", rd_kafka_version_str(), key,
                       Suggestion(key, KnownProperties()));
    }
    if (result != RD_KAFKA_CONF_OK) throw UsageError("Kafka property {}: {}", key, reason.data());
  }
}

void CheckAllowed(std::string_view key, const std::string& value) {
  if (!key.starts_with("topic.metadata") && !key.starts_with("topic.blacklist")) {
    Consume(key, "topic.");  // librdkafka takes topic properties with this prefix too
  }
  if (key == "group.id") throw UsageError("give the Kafka property group.id as --group");
  if (key == "bootstrap.servers" || key == "metadata.broker.list") {
    throw UsageError("give the Kafka property {} as --brokers", key);
  }
  const auto fixed = Guarantees().find(std::string(key));
  if (key == "transactional.id" || (fixed != Guarantees().end() && Lower(value) != fixed->second)) {
    throw UsageError("the Kafka property {}={} is refused: calls could be lost or stored wrongly",
                     key, value);
  }
}

ConfHandle MakeConf(const Settings& settings, const Properties& defaults) {
  for (const auto& [key, value] : settings.properties) CheckAllowed(key, value);
  ConfHandle conf(rd_kafka_conf_new());
  Set(*conf, {{"bootstrap.servers", settings.brokers},
              {"client.id", "calllog"},
              {"socket.keepalive.enable", "true"},
              {"socket.nagle.disable", "true"},
              {"reconnect.backoff.max.ms", "3000"},
              {"topic.metadata.refresh.interval.ms", "30000"}});
  Set(*conf, defaults);
  Set(*conf, settings.properties);
  Set(*conf, Guarantees());
  return conf;
}

}  // namespace

ConfHandle MakeConsumerConf(const Settings& settings, const std::string& group) {
  // A queued record costs several times its size, so the queue is short. librdkafka unpacks a
  // whole fetch at once, whatever that gives, so fetches are small.
  ConfHandle conf = MakeConf(settings, {{"group.id", group},
                                        {"queued.min.messages", std::to_string(kQueuedRecords)},
                                        {"queued.max.messages.kbytes", "16384"},
                                        {"fetch.max.bytes", "65536"},
                                        {"fetch.wait.max.ms", "100"}});
  // Idempotence would make even a consumer ask the broker for a producer's id. The size of a
  // message means nothing to a consumer, except that it must not be above that of a fetch.
  Set(*conf, {{"enable.idempotence", "false"}, {"message.max.bytes", "16384"}});
  return conf;
}

ConfHandle MakeProducerConf(const Settings& settings) {
  return MakeConf(settings, {{"message.max.bytes", "67108864"},
                             {"message.timeout.ms", "10000"},
                             {"compression.type", "lz4"}});
}

}  // namespace calllog::kafka
