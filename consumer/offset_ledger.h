#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "consumer/trail.h"
#include "kafka/message.h"

namespace calllog {

// Which offsets may be committed. For each partition, three offsets follow one another: read,
// settled and committed. Each is the next one to be had. They go back when the log does.
class OffsetLedger {
 public:
  void Assign(const kafka::Offsets& starts);
  // Forgets them wholly, so that work from before cannot move their offsets if they come back.
  void Revoke(const kafka::Offsets& partitions);

  // The marks of settled records, to be committed with the offset.
  Trail& settled_trail(kafka::Partition partition) { return accounts_.at(partition).trail; }

  kafka::Offset read(kafka::Partition partition) const { return accounts_.at(partition).read; }
  void MarkRead(kafka::Partition partition, kafka::Offset next) {
    accounts_.at(partition).read = next;
  }

  // Of the last record read. It joins the trail when the next checkpoint is settled.
  void SetLastMark(kafka::Partition partition, std::optional<Mark> mark) {
    accounts_.at(partition).last_mark = mark;
  }

  // What has been read so far is settled once the pipeline has settled `records` records.
  void Checkpoint(uint64_t records);
  void MarkSettled(uint64_t records);
  // Ignores negative offsets, which stand for none.
  void MarkCommitted(const kafka::Offsets& offsets);

  // For a partition without a commit, this is where it started.
  kafka::Offsets Committed() const;
  // Only the partitions that have a commit.
  kafka::Offsets HeldByGroup() const;
  // Settled, and not yet committed.
  kafka::Offsets Committable() const;
  bool AllCommitted(const kafka::Offsets& partitions) const;

 private:
  struct Account {
    kafka::Offset read;
    kafka::Offset checkpointed;
    kafka::Offset settled;
    kafka::Offset committed;
    bool held_by_group = false;
    std::optional<Mark> last_mark;
    Trail trail;
  };

  struct Entry {
    uint64_t records;
    kafka::Partition partition;
    kafka::Offset offset;
    std::optional<Mark> mark;
  };

  std::map<kafka::Partition, Account> accounts_;
  std::deque<Entry> unsettled_;
};

}  // namespace calllog
