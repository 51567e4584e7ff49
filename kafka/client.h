#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "kafka/handle.h"
#include "kafka/message.h"

namespace calllog::kafka {

// How long one question to the brokers may take.
inline constexpr Millis kRequestTimeout(3000);

constexpr int Timeout(Millis timeout) { return static_cast<int>(timeout.count()); }

// Throws UsageError for a name that Kafka does not allow.
void CheckTopicName(std::string_view name);

// What consumers and producers share. Methods throw Unavailable, with the reason that the library
// last gave. The library's own log, which floods in an outage, shows at the debug level.
class Client {
 public:
  Client(const Client&) = delete;

  // Nothing if the topic does not exist.
  std::optional<std::vector<Partition>> PartitionsOf(const std::string& topic,
                                                     Millis timeout = kRequestTimeout) const;

  // Known once a broker has answered; empty before that, and for brokers before 0.10.1.
  std::string ClusterId() const;

  std::string Property(const char* name) const;
  rd_kafka_s* handle() const { return handle_.get(); }

  // Throws unless the library's error `code` is none. `action` completes "cannot ...", and `said`
  // is the broker's own text. A refusal that a new try would meet again is NeedsOperator.
  void Check(int code, std::string_view action, const char* said = nullptr) const;

 protected:
  enum class Kind { kConsumer, kProducer };

  Client(Kind kind, ConfHandle conf);
  ~Client() = default;

 private:
  static void OnLog(const rd_kafka_s* handle, int level, const char* facility, const char* text);

  mutable std::mutex mutex_;
  std::string last_problem_;
  Clock::time_point last_problem_at_;
  Handle<rd_kafka_s> handle_;  // last, since its threads log until it is gone
};

}  // namespace calllog::kafka
