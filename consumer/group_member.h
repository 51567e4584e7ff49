#pragma once

#include <map>
#include <set>

#include "base/stop.h"
#include "consumer/committer.h"
#include "consumer/cursor.h"
#include "consumer/lag_watch.h"
#include "consumer/pacer.h"
#include "consumer/pipeline.h"
#include "consumer/rejection_watch.h"
#include "record/record_reader.h"

namespace calllog {

// Reads a topic into a pipeline as a member of a consumer group, and commits each partition up to
// the first record that is not settled. It goes on polling while the store is down, so that it
// stays in the group. For one thread.
class GroupMember : private kafka::Consumer::Listener {
 public:
  // All must outlive the member.
  struct Parts {
    kafka::Consumer& consumer;
    RecordReader& reader;
    Pipeline& pipeline;
    RejectionWatch& rejections;  // passes records on to the pipeline
    const Retrier& retrier;
    Metrics& metrics;
    Health& health;
    const Stop& stop;
  };

  GroupMember(const Parts& parts, size_t records_per_second, bool exit_at_end);

  enum class Outcome {
    kFinished,        // after the stop, or the end if so asked; all that was read is committed
    kNeedsNewClient,  // it has no partitions, and this consumer would never get any
  };

  // Throws Error if some of what was read can no longer be committed.
  Outcome Run();

 private:
  kafka::Offsets OnAssigned(const kafka::Offsets& partitions) override;
  void OnRevoked(const kafka::Offsets& partitions, bool lost) override;

  kafka::Offsets StartsOf(kafka::Offsets committed);
  void StartOver();
  bool Finishing() const;
  void ReadWhileThereIsRoom();
  size_t ReadRound(Millis timeout);
  const kafka::Message* Poll(Millis timeout);
  bool Admit(const kafka::Message& message);
  void Take(const kafka::Message& message);
  void CheckForGap(kafka::Partition partition, kafka::Offset offset);
  void Settle();
  void ReportStatus();

  const Parts parts_;
  const bool exit_at_end_;
  const Millis max_poll_interval_;
  Pacer pacer_;
  OffsetLedger ledger_;
  std::map<kafka::Partition, Cursor> cursors_;
  Committer committer_;
  LagWatch lag_;

  bool assigned_ = false;
  std::set<kafka::Partition> before_their_end_;
  bool abandoned_work_ = false;
  Clock::time_point last_poll_ = Clock::now();
  Clock::time_point last_wait_for_records_ = Clock::now();
  Interval progress_period_{Millis(30'000)};
  uint64_t settled_at_last_progress_ = parts_.pipeline.settled();
};

}  // namespace calllog
