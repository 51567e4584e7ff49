#include "kafka/consumer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "kafka/library.h"

namespace calllog::kafka {

Consumer::Consumer(const Settings& settings, std::string topic, const std::string& group)
    : Client(Kind::kConsumer, WithCallbacks(MakeConsumerConf(settings, group))),
      topic_(std::move(topic)),
      commit_results_(rd_kafka_queue_new(handle())) {
  CheckTopicName(topic_);
  rd_kafka_poll_set_consumer(handle());
}

Consumer::~Consumer() {
  listener_ = nullptr;
  polled_.reset();
  if (!closed_) rd_kafka_consumer_close(handle());
}

ConfHandle Consumer::WithCallbacks(ConfHandle conf) {
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int, const char* reason, void* client) {
    log::Debug("librdkafka ERROR: {}", reason);
    static_cast<Consumer*>(static_cast<Client*>(client))->interrupted_ = true;
  });
  rd_kafka_conf_set_rebalance_cb(
      conf.get(), [](rd_kafka_t*, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* list,
                     void* client) {
        static_cast<Consumer*>(static_cast<Client*>(client))
            ->Rebalance(event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS, ToOffsets(*list));
      });
  return conf;
}

std::string Consumer::Name(Partition partition) const {
  return fmt::format("{}[{}]", topic_, Number(partition));
}

std::string Consumer::Origin(const Message& message) const {
  return fmt::format("{}@{}", Name(message.partition), message.offset);
}

Offsets Consumer::Partitions(Millis timeout) const {
  const auto partitions = PartitionsOf(topic_, timeout);
  if (!partitions) {
    throw NeedsOperator("Kafka has no topic {}; create it, or check --topic", topic_);
  }
  Offsets offsets;
  for (const Partition partition : *partitions) offsets[partition] = kNoOffset;
  return offsets;
}

Commits Consumer::Committed(const Offsets& partitions) {
  if (partitions.empty()) return {};
  const PartitionList list = ToList(topic_, partitions);
  Check(FirstError(rd_kafka_committed(handle(), list.get(), Timeout(kRequestTimeout)), *list),
        "read the group's offsets");
  Commits commits{ToOffsets(*list)};
  for (const auto& element : Elements(*list)) {
    commits.metadata[Partition(element.partition)] =
        std::string_view(static_cast<const char*>(element.metadata), element.metadata_size);
  }
  return commits;
}

Offsets Consumer::OffsetsAt(int64_t millis, const Offsets& partitions, Millis timeout) {
  Offsets found = OffsetsOfLeadersAt(millis, partitions, timeout);
  for (const auto& [partition, unused] : partitions) {
    if (found.contains(partition)) continue;
    Check(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE, "read the offsets of " + Name(partition));
  }
  return found;
}

Offsets Consumer::OffsetsOfLeadersAt(int64_t millis, Offsets partitions, Millis timeout) {
  if (partitions.empty()) return {};
  for (auto& [partition, offset] : partitions) offset = millis;
  const PartitionList list = ToList(topic_, partitions);
  const std::string action = "read the offsets of " + topic_;
  const auto error = rd_kafka_offsets_for_times(handle(), list.get(), Timeout(timeout));
  // That is the library's answer when it has no leader to ask. The elements then say why.
  if (error != RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION) Check(error, action);
  Offsets found;
  for (const auto& element : Elements(*list)) {
    if (element.err == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE) continue;
    Check(element.err, action);
    found[Partition(element.partition)] = element.offset;
  }
  return found;
}

Offset Consumer::OldestFetchable(Partition partition) const {
  Offset low = kNoOffset;
  Offset high = kNoOffset;
  rd_kafka_get_watermark_offsets(handle(), topic_.c_str(), Number(partition), &low, &high);
  return low;
}

void Consumer::Subscribe(Listener& listener) {
  listener_ = &listener;
  const Offsets any = {{Partition(RD_KAFKA_PARTITION_UA), kNoOffset}};
  Check(rd_kafka_subscribe(handle(), ToList(topic_, any).get()), "subscribe to " + topic_);
}

void Consumer::Unsubscribe() {
  Check(rd_kafka_unsubscribe(handle()), "unsubscribe from " + topic_);
}

void Consumer::Assign(const Offsets& starts) {
  Check(rd_kafka_assign(handle(), ToList(topic_, starts).get()), "read " + topic_);
  assigned_ = starts;
}

void Consumer::Close() {
  closed_ = true;
  polled_.reset();
  rd_kafka_consumer_close(handle());
  RethrowFromListener();
}

void Consumer::Rebalance(bool assigning, const Offsets& partitions) {
  Offsets starts = partitions;
  // An exception must not pass through the library, and the library needs its answer regardless.
  try {
    if (listener_ != nullptr && assigning) starts = listener_->OnAssigned(partitions);
    if (listener_ != nullptr && !assigning) {
      listener_->OnRevoked(partitions, rd_kafka_assignment_lost(handle()) != 0);
    }
  } catch (...) {
    listener_failure_ = std::current_exception();
  }

  const bool cooperative = std::string_view(rd_kafka_rebalance_protocol(handle())) == "COOPERATIVE";
  const PartitionList list = ToList(topic_, starts);
  if (!assigning) {
    // A pause would outlive the assignment, and silence the partition when it came back.
    if (paused_) Pause(partitions, false);
    for (const auto& [partition, unused] : partitions) assigned_.erase(partition);
  }
  if (cooperative) {
    const auto change = assigning ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign;
    const Handle<rd_kafka_error_t> error(change(handle(), list.get()));
    if (error) log::Warning("rebalancing: {}", rd_kafka_error_string(error.get()));
  } else if (const auto error = rd_kafka_assign(handle(), assigning ? list.get() : nullptr)) {
    log::Warning("rebalancing: {}", rd_kafka_err2str(error));
  }
  if (assigning) {
    topic_was_unknown_ = false;
    assigned_.insert(starts.begin(), starts.end());
    if (paused_) Pause(partitions, true);
  }
}

void Consumer::RethrowFromListener() {
  if (listener_failure_) std::rethrow_exception(std::exchange(listener_failure_, nullptr));
}

const Message* Consumer::Poll(Millis timeout) {
  // Once the queue has been full, librdkafka 2.0 fetches again only after a second, or when its
  // broker threads have something else to do. A question whose answer we ignore wakes them.
  if (++polled_since_nudge_ == kQueuedRecords / 4) {
    polled_since_nudge_ = 0;
    Offsets ends = assigned_;
    for (auto& [partition, offset] : ends) offset = kEnd;
    if (!ends.empty()) rd_kafka_offsets_for_times(handle(), ToList(topic_, ends).get(), 1);
  }

  polled_.reset();
  polled_.reset(rd_kafka_consumer_poll(handle(), Timeout(timeout)));
  RethrowFromListener();
  if (!polled_) return nullptr;
  Unwrap(*polled_);
  switch (polled_->err) {
    case RD_KAFKA_RESP_ERR_NO_ERROR:
    case RD_KAFKA_RESP_ERR__PARTITION_EOF: return &message_;
    case RD_KAFKA_RESP_ERR__BAD_MSG:
    case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      throw Error("{} cannot be read ({}); stopping rather than skipping its records",
                  Origin(message_), message_.content.value);
    case RD_KAFKA_RESP_ERR__FATAL: {
      std::array<char, 512> reason{};
      rd_kafka_fatal_error(handle(), reason.data(), reason.size());
      throw Error("Kafka: {}", reason.data());
    }
    default:
      interrupted_ = true;
      topic_was_unknown_ |= polled_->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
      LogError(*polled_);
      return nullptr;
  }
}

void Consumer::Seek(Partition partition, Offset offset) {
  const Handle<rd_kafka_error_t> error(
      rd_kafka_seek_partitions(handle(), ToList(topic_, {{partition, offset}}).get(), 0));
  if (error)
    throw Error("cannot seek in {}: {}", Name(partition), rd_kafka_error_string(error.get()));
}

void Consumer::Unwrap(const rd_kafka_message_t& polled) {
  headers_.clear();
  rd_kafka_headers_t* headers = nullptr;
  if (polled.err == RD_KAFKA_RESP_ERR_NO_ERROR &&
      rd_kafka_message_headers(&polled, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    size_t size = 0;
    while (rd_kafka_header_get_all(headers, headers_.size(), &name, &value, &size) ==
           RD_KAFKA_RESP_ERR_NO_ERROR) {
      headers_.push_back({name, {static_cast<const char*>(value), size}});
    }
  }
  message_ = {.partition = Partition(polled.partition),
              .offset = polled.offset,
              .partition_end = polled.err == RD_KAFKA_RESP_ERR__PARTITION_EOF,
              .timestamp = rd_kafka_message_timestamp(&polled, nullptr),
              .broker = rd_kafka_message_broker_id(&polled),
              .content = {{static_cast<const char*>(polled.payload), polled.len}, headers_}};
}

// Lost connections and missing topics also fail our own requests, and are reported there. A
// broker's refusal to let us read shows nowhere else, and the library may repeat it twice a second.
void Consumer::LogError(const rd_kafka_message_t& error) {
  const bool shows_elsewhere = IsLocal(error.err)
                                   ? error.err != RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED
                                   : error.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  if (warn_again_.Due()) warned_of_.clear();
  const bool warn = !shows_elsewhere && warned_of_.insert(error.err).second;
  log::Write(warn ? log::Level::kWarning : log::Level::kDebug,
             fmt::format("reading {}: {}", topic_, rd_kafka_message_errstr(&error)));
}

// Resuming a partition that is not paused would rewind it, hence the care over paused_.
void Consumer::SetPaused(bool paused) {
  if (std::exchange(paused_, paused) != paused) Pause(assigned_, paused);
}

void Consumer::Pause(const Offsets& partitions, bool paused) {
  const auto change = paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions;
  change(handle(), ToList(topic_, partitions).get());
}

void Consumer::StartCommit(const Commits& commits) {
  const PartitionList list = ToList(topic_, commits.offsets);
  for (auto& element : std::span(list->elems, commits.offsets.size())) {
    const std::string& text = commits.metadata.at(Partition(element.partition));
    element.metadata = rd_kafka_mem_malloc(nullptr, text.size() + 1);  // the list frees it
    element.metadata_size = text.size();
    std::ranges::copy(text, static_cast<char*>(element.metadata));
  }
  Check(rd_kafka_commit_queue(handle(), list.get(), commit_results_.get(), nullptr, nullptr),
        "commit");
}

std::optional<Consumer::CommitResult> Consumer::NextCommitResult(Millis timeout) {
  const Handle<rd_kafka_event_t> event(
      rd_kafka_queue_poll(commit_results_.get(), Timeout(timeout)));
  if (!event) return std::nullopt;
  auto error = rd_kafka_event_error(event.get());
  CommitResult result;
  if (const auto* list = rd_kafka_event_topic_partition_list(event.get())) {
    error = FirstError(error, *list);
    result.offsets = ToOffsets(*list);
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) result.problem = rd_kafka_err2str(error);
  return result;
}

}  // namespace calllog::kafka
