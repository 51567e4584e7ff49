#include "kafka/client.h"

#include <array>
#include <cctype>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "kafka/library.h"

namespace calllog::kafka {
namespace {

constexpr int kFirstVersionWithWorkingScram = 0x020601FF;
constexpr Millis kProblemLifetime(45'000);  // the library repeats one every 30 s

bool IsRefusal(rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_CONFIG:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR:
    case RD_KAFKA_RESP_ERR_INVALID_REQUEST:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED: return true;
    default: return false;
  }
}

}  // namespace

void CheckTopicName(std::string_view name) {
  constexpr size_t kLongest = 249;
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (name.contains(","))
    throw UsageError(
        "'{}' is not the name of a topic; name one topic, and run one process for each",
        Printable(name));
  if (name.empty() || name.size() > kLongest || name == "." || name == ".." ||
      !std::ranges::all_of(name, allowed)) {
    throw UsageError(
        "'{:.300}' is not the name of a topic, which has 1 to {} of the characters a-z, A-Z, 0-9, "
        "'.', '_' and '-'",
        Printable(name), kLongest);
  }
}

Client::Client(Kind kind, ConfHandle conf) {
  const auto type = kind == Kind::kConsumer ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER;
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), OnLog);
  std::array<char, 512> reason{};
  rd_kafka_conf_t* given = conf.release();  // the client owns it, if there is one
  handle_.reset(rd_kafka_new(type, given, reason.data(), reason.size()));
  if (!handle_) {
    conf.reset(given);
    throw UsageError("Kafka properties: {}", reason.data());
  }
}

void Client::OnLog(const rd_kafka_t* handle, int /*level*/, const char* facility,
                   const char* text) {
  log::Debug("librdkafka {}: {}", facility, text);
  if (std::string_view(facility) != "FAIL") return;
  std::string_view problem = text;
  if (Consume(problem, "[thrd:")) problem.remove_prefix(problem.find("]: ") + 3);
  auto& client = *static_cast<Client*>(rd_kafka_opaque(handle));
  const std::lock_guard lock(client.mutex_);
  client.last_problem_ = problem.substr(0, problem.rfind(" (after "));
  client.last_problem_at_ = Clock::now();
}

std::string Client::Property(const char* name) const {
  std::array<char, 4096> value{};
  size_t size = value.size();
  rd_kafka_conf_get(rd_kafka_conf(handle()), name, value.data(), &size);
  return value.data();
}

std::string Client::ClusterId() const {
  const Handle<char> id(rd_kafka_clusterid(handle(), 0));
  return id ? id.get() : "";
}

void Client::Check(int code, std::string_view action, const char* said) const {
  const auto error = static_cast<rd_kafka_resp_err_t>(code);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  std::string reason = said != nullptr ? Printable(said) : rd_kafka_err2str(error);
  if (const std::lock_guard lock(mutex_); IsLocal(error) && !last_problem_.empty() &&
                                          Clock::now() - last_problem_at_ < kProblemLifetime) {
    reason = last_problem_;
  }
  if (reason.contains("SASL") && Property("sasl.mechanisms").starts_with("SCRAM") &&
      rd_kafka_version() < kFirstVersionWithWorkingScram) {
    reason += fmt::format("; SCRAM with Kafka 4 needs librdkafka 2.6.1, and this is {}",
                          rd_kafka_version_str());
  }
  if (reason.contains("Connection refused")) reason += "; check --brokers";
  const std::string text =
      fmt::format("Kafka at {}: cannot {}: {}", Property("metadata.broker.list"), action, reason);
  if (IsRefusal(error)) throw NeedsOperator("{}", text);
  throw Unavailable("{}", text);
}

std::optional<std::vector<Partition>> Client::PartitionsOf(const std::string& topic,
                                                           Millis timeout) const {
  const Handle<rd_kafka_topic_t> named(rd_kafka_topic_new(handle(), topic.c_str(), nullptr));
  if (!named) throw UsageError("'{}' is not the name of a topic", topic);
  const std::string action = "look up the topic " + topic;
  const rd_kafka_metadata_t* metadata = nullptr;
  Check(rd_kafka_metadata(handle(), 0, named.get(), &metadata, Timeout(timeout)), action);
  const Handle<const rd_kafka_metadata_t> owner(metadata);
  if (metadata->topic_cnt != 1) return std::nullopt;
  const rd_kafka_metadata_topic_t& found = metadata->topics[0];
  if (found.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return std::nullopt;
  Check(found.err, action);
  std::vector<Partition> partitions;
  for (const auto& partition :
       std::span(found.partitions, static_cast<size_t>(found.partition_cnt))) {
    partitions.push_back(Partition(partition.id));
  }
  return partitions;
}

}  // namespace calllog::kafka
