#pragma once

#include <exception>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "kafka/client.h"
#include "kafka/settings.h"

namespace calllog::kafka {

// A consumer of one topic, as a group member or by assignment. It commits only what it is told to.
// For one thread, except that a second one may call Committed and StartCommit.
class Consumer : public Client {
 public:
  // Called from inside Poll and Close. What they throw comes out of those.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Before the partitions are read. Returns where to start in each.
    virtual Offsets OnAssigned(const Offsets& partitions) = 0;
    // If `lost`, another member may have them already, and it is too late to commit.
    virtual void OnRevoked(const Offsets& partitions, bool lost) = 0;
  };

  struct CommitResult {
    std::optional<std::string> problem;
    Offsets offsets;
  };

  // Throws UsageError for bad settings, and waits for no broker.
  Consumer(const Settings& settings, std::string topic, const std::string& group);
  ~Consumer();

  const std::string& topic() const { return topic_; }
  // TOPIC[PARTITION]
  std::string Name(Partition partition) const;
  // TOPIC[PARTITION]@OFFSET
  std::string Origin(const Message& message) const;

  // All of the topic's partitions, without offsets. Throws NeedsOperator if it does not exist.
  Offsets Partitions(Millis timeout = kRequestTimeout) const;
  // Negative where the group has none. It gets no answer once Close has begun.
  Commits Committed(const Offsets& partitions);
  // The first offset at or after a timestamp, or at kBeginning or kEnd.
  Offsets OffsetsAt(int64_t millis, const Offsets& partitions, Millis timeout = kRequestTimeout);
  // The same, but it leaves out the partitions that have no leader.
  Offsets OffsetsOfLeadersAt(int64_t millis, Offsets partitions, Millis timeout);
  // The oldest offset that the broker had at the last fetch; negative if unknown.
  Offset OldestFetchable(Partition partition) const;

  void Subscribe(Listener& listener);
  // The listener is told of the partitions that this gives up, in a later Poll.
  void Unsubscribe();
  void Assign(const Offsets& starts);
  // Leaves the group, if it has joined one.
  void Close();

  // The next message, which lasts until the next call, or null. Errors that heal by themselves give
  // null too. Throws Error where reading on would skip records, or is impossible.
  const Message* Poll(Millis timeout);

  // Whether Poll has met an error, such as a lost connection, since the last call.
  bool TakeInterruption() { return std::exchange(interrupted_, false); }
  // Whether the library has called the topic unknown since the group last assigned partitions.
  bool topic_was_unknown() const { return topic_was_unknown_; }
  // Poll gives nothing more of what was fetched before. Only for a partition that it has given a
  // message of, since the library refuses one that it has not started.
  void Seek(Partition partition, Offset offset);

  // Applies to the partitions assigned now and later.
  void SetPaused(bool paused);
  // For single partitions, where SetPaused is not in use.
  void Pause(const Offsets& partitions, bool paused);

  // Each commit gives one result, unless the brokers stay away.
  void StartCommit(const Commits& commits);
  std::optional<CommitResult> NextCommitResult(Millis timeout);

 private:
  static ConfHandle WithCallbacks(ConfHandle conf);
  void Rebalance(bool assigning, const Offsets& partitions);
  void RethrowFromListener();
  void Unwrap(const rd_kafka_message_s& polled);
  void LogError(const rd_kafka_message_s& error);

  const std::string topic_;
  const Handle<rd_kafka_queue_s> commit_results_;
  Handle<rd_kafka_message_s> polled_;
  std::vector<Header> headers_;
  Message message_;  // points into those two
  Listener* listener_ = nullptr;
  std::exception_ptr listener_failure_;
  Offsets assigned_;
  bool paused_ = false;
  bool closed_ = false;
  bool interrupted_ = false;
  bool topic_was_unknown_ = false;
  int polled_since_nudge_ = 0;
  std::set<int> warned_of_;
  Interval warn_again_{Millis(60'000)};
};

}  // namespace calllog::kafka
