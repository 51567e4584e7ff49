#include "kafka/producer.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "kafka/library.h"

namespace calllog::kafka {
namespace {

// The library only reads it, and only until the flush.
void* PayloadOf(const Content& record) { return const_cast<char*>(record.value.data()); }

// These two take what they have queued off the front of `records`.

// Many in one call cost less, but that call takes no headers.
rd_kafka_resp_err_t EnqueuePlain(rd_kafka_topic_t* topic, std::span<const Content>& records) {
  constexpr size_t kMostAtOnce = 256;
  std::vector<rd_kafka_message_t> messages;
  for (const Content& record : records.first(std::min(records.size(), kMostAtOnce))) {
    if (!record.headers.empty()) break;
    messages.push_back({.payload = PayloadOf(record), .len = record.value.size()});
  }
  rd_kafka_produce_batch(topic, RD_KAFKA_PARTITION_UA, 0, messages.data(),
                         static_cast<int>(messages.size()));
  for (const rd_kafka_message_t& message : messages) {
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return message.err;
    records = records.subspan(1);
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t EnqueueWithHeaders(rd_kafka_t* client, rd_kafka_topic_t* topic,
                                       std::span<const Content>& records) {
  const Content& record = records[0];
  rd_kafka_headers_t* headers = rd_kafka_headers_new(record.headers.size());
  for (const auto& [name, text] : record.headers) {
    rd_kafka_header_add(headers, name.data(), std::ssize(name), text.data(), std::ssize(text));
  }
  const auto error =
      rd_kafka_producev(client, RD_KAFKA_VTYPE_RKT, topic, RD_KAFKA_VTYPE_VALUE, PayloadOf(record),
                        record.value.size(), RD_KAFKA_VTYPE_HEADERS, headers, RD_KAFKA_VTYPE_END);
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    records = records.subspan(1);
  } else {
    rd_kafka_headers_destroy(headers);  // the library owns them only after a success
  }
  return error;
}

}  // namespace

Producer::Producer(const Settings& settings)
    : Client(Kind::kProducer, WithDeliveryReports(MakeProducerConf(settings))) {}

ConfHandle Producer::WithDeliveryReports(ConfHandle conf) {
  rd_kafka_conf_set_dr_msg_cb(
      conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* message, void* client) {
        if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) return;
        static_cast<Producer*>(static_cast<Client*>(client))->failure_ = message->err;
      });
  return conf;
}

void Producer::CreateTopic(const NewTopic& topic, bool trial) {
  std::array<char, 512> reason{};
  const Handle<rd_kafka_NewTopic_t> wanted(
      rd_kafka_NewTopic_new(topic.name.c_str(), topic.partitions, NewTopic::kBrokersDefault,
                            reason.data(), reason.size()));
  if (!wanted) throw UsageError("the topic {}: {}", topic.name, reason.data());
  for (const auto& [key, value] : topic.configuration) {
    rd_kafka_NewTopic_set_config(wanted.get(), key.c_str(), value.c_str());
  }
  const Handle<rd_kafka_queue_t> results(rd_kafka_queue_new(handle()));
  rd_kafka_NewTopic_t* only = wanted.get();
  const Handle<rd_kafka_AdminOptions_t> options(
      rd_kafka_AdminOptions_new(handle(), RD_KAFKA_ADMIN_OP_CREATETOPICS));
  if (trial) {
    rd_kafka_AdminOptions_set_validate_only(options.get(), 1, reason.data(), reason.size());
    rd_kafka_AdminOptions_set_request_timeout(options.get(), Timeout(kRequestTimeout),
                                              reason.data(), reason.size());
  }
  rd_kafka_CreateTopics(handle(), &only, 1, options.get(), results.get());

  const Handle<rd_kafka_event_t> event(
      rd_kafka_queue_poll(results.get(), -1));  // the request has its own time-out
  const std::string action = "create the topic " + topic.name;
  if (rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE) {
    throw NeedsOperator("Kafka has no topic {}, and before 2.4 it needs you to create it",
                        topic.name);
  }
  Check(rd_kafka_event_error(event.get()), action);
  size_t count = 0;
  const auto* const* topics =
      rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(event.get()), &count);
  const auto error = rd_kafka_topic_result_error(topics[0]);
  if (error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
    Check(error, action, rd_kafka_topic_result_error_string(topics[0]));
  }
}

void Producer::Send(const std::string& topic, std::span<const Content> records) {
  const Handle<rd_kafka_topic_t> named(rd_kafka_topic_new(handle(), topic.c_str(), nullptr));
  if (!named) throw UsageError("'{}' is not the name of a topic", topic);
  while (!records.empty() && failure_ == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const auto error = records[0].headers.empty()
                           ? EnqueuePlain(named.get(), records)
                           : EnqueueWithHeaders(handle(), named.get(), records);
    if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      rd_kafka_poll(handle(), 100);
    } else if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      failure_ = error;
    }
  }
  rd_kafka_flush(handle(), -1);  // each message has its own time-out
  // A producer that may not write gets no id. Its messages then fail without that reason.
  if (const auto fatal = rd_kafka_fatal_error(handle(), nullptr, 0);
      failure_ != RD_KAFKA_RESP_ERR_NO_ERROR && fatal != RD_KAFKA_RESP_ERR_NO_ERROR) {
    failure_ = fatal;
  }
  Check(std::exchange(failure_, RD_KAFKA_RESP_ERR_NO_ERROR), "write to the topic " + topic);
}

}  // namespace calllog::kafka
