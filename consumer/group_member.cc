#include "consumer/group_member.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "consumer/message_reader.h"

namespace calllog {
namespace {

using kafka::Offset;
using kafka::Offsets;
using kafka::Partition;

constexpr Millis kTick(100);
constexpr Millis kLongestUnpolled(10'000);
constexpr Millis kLongestUnwatched(3000);
constexpr Millis kLongestDrain(60'000);

std::string Listed(const Offsets& partitions) {
  std::vector<int32_t> numbers;
  for (const auto& [partition, unused] : partitions) numbers.push_back(kafka::Number(partition));
  return fmt::format("[{}]", fmt::join(numbers, ","));
}

}  // namespace

GroupMember::GroupMember(const Parts& parts, size_t records_per_second, bool exit_at_end)
    : parts_(parts),
      exit_at_end_(exit_at_end),
      max_poll_interval_(std::stoi(parts.consumer.Property("max.poll.interval.ms"))),
      pacer_(records_per_second),
      committer_(parts.consumer, ledger_, parts.metrics, parts.health),
      lag_(parts.consumer, ledger_, parts.metrics, parts.health) {}

GroupMember::Outcome GroupMember::Run() {
  parts_.consumer.Subscribe(*this);
  for (;;) {
    if (Finishing()) {
      parts_.consumer.SetPaused(true);
      const bool drained = parts_.pipeline.Drain(kTick);
      Settle();
      if (drained) committer_.CommitNow(10 * kTick);
      if (drained && ledger_.AllCommitted(ledger_.Committed())) break;
      ReadRound(drained ? 5 * kTick : Millis(0));  // to serve rebalances
    } else {
      ReadWhileThereIsRoom();
    }
    Settle();
    committer_.Tick();
    if (committer_.TakeLossOfOffsets()) StartOver();
    if (!parts_.stop.requested()) {
      for (const Partition partition : lag_.Tick()) cursors_.at(partition).Shortened();
      if (!assigned_ && lag_.client_is_stuck()) {
        parts_.health.Report(Health::Concern::kGroup,
                             "librdkafka has lost track of the topic; joining the group again");
        return Outcome::kNeedsNewClient;
      }
    }
    ReportStatus();
  }
  committer_.AwaitCheck();
  parts_.consumer.Close();
  if (abandoned_work_) {
    throw Error(
        "the group took partitions away before their offsets were committed; their records "
        "will be read again");
  }
  return Outcome::kFinished;
}

// The next assignment finds no offsets, and so begins at the oldest record.
void GroupMember::StartOver() {
  parts_.metrics.rewinds.Increment();
  parts_.health.Report(Health::Concern::kGroup,
                       fmt::format("Kafka no longer holds the group's offsets; was {} recreated? "
                                   "Joining the group again, to read it from the start",
                                   parts_.consumer.topic()));
  parts_.consumer.Unsubscribe();
  parts_.consumer.Subscribe(*this);
}

bool GroupMember::Finishing() const {
  return parts_.stop.requested() || (exit_at_end_ && assigned_ && before_their_end_.empty());
}

void GroupMember::ReadWhileThereIsRoom() {
  if (pacer_.Delay() > Millis(0)) {
    parts_.stop.WaitFor(std::min(pacer_.Delay(), kTick));
  } else if (parts_.pipeline.WaitForRoom(kTick)) {
    parts_.consumer.SetPaused(false);
    pacer_.Count(ReadRound(kTick));
  } else if (Clock::now() - last_poll_ > std::min(max_poll_interval_ / 4, kLongestUnpolled)) {
    // Pausing throws away what was fetched ahead, so a short wait for room does without.
    parts_.consumer.SetPaused(true);
    ReadRound(Millis(0));
    last_poll_ = {};  // while paused, poll on every tick
  }
}

size_t GroupMember::ReadRound(Millis timeout) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  size_t records = 0;
  for (size_t bytes = 0; records < pacer_.round_size() && bytes < kMostBytes;) {
    const kafka::Message* message = Poll(std::exchange(timeout, Millis(0)));
    if (message == nullptr) break;
    if (!Admit(*message)) continue;
    Take(*message);
    if (message->partition_end) continue;
    ++records;
    bytes += message->content.value.size();
  }
  last_poll_ = Clock::now();
  parts_.metrics.records.Increment(static_cast<double>(records));
  return records;
}

// A log can change while its broker stays the same: when that restarts, or the topic is recreated.
// A member that is fetching then meets an error. One that is held up may not.
const kafka::Message* GroupMember::Poll(Millis timeout) {
  const kafka::Message* message = parts_.consumer.Poll(timeout);
  bool in_doubt = parts_.consumer.TakeInterruption();
  if (timeout > Millis(0)) {
    const auto now = Clock::now();
    in_doubt |= now - std::exchange(last_wait_for_records_, now) > kLongestUnwatched;
  }
  if (in_doubt) {
    for (auto& [partition, cursor] : cursors_) cursor.Doubt();
  }
  return message;
}

// False for a message that only serves to check the log, or will come again after the check.
bool GroupMember::Admit(const kafka::Message& message) {
  const Partition partition = message.partition;
  Cursor& cursor = cursors_.at(partition);
  if (cursor.Advance(message)) return true;
  const Cursor::Step step = cursor.Examine(message, parts_.consumer.OldestFetchable(partition));
  if (step.seek) parts_.consumer.Seek(partition, *step.seek);
  if (step.rewound_to) {
    parts_.metrics.rewinds.Increment();
    log::Warning(
        "{} no longer holds what was read before offset {}; was there an unclean election, or was "
        "the topic recreated? Reading it again from offset {}",
        parts_.consumer.Name(partition), ledger_.read(partition), *step.rewound_to);
  }
  return step.take;
}

void GroupMember::Take(const kafka::Message& message) {
  const Partition partition = message.partition;
  CheckForGap(partition, message.offset);
  if (message.partition_end) {
    // The end lies past transaction markers, which are never delivered but would count as lag.
    ledger_.MarkRead(partition, message.offset);
    before_their_end_.erase(partition);
    return;
  }
  ReadMessage(parts_.consumer, message, parts_.reader, parts_.rejections);
  ledger_.MarkRead(partition, message.offset + 1);
}

// Offsets have harmless gaps too, from transactions and compaction. Only those below the oldest
// offset that the broker still has were deleted.
void GroupMember::CheckForGap(Partition partition, Offset offset) {
  const Offset expected = ledger_.read(partition);
  if (offset <= expected || expected < 0) return;
  const std::string name = parts_.consumer.Name(partition);
  const Offset resumed = std::min(offset, parts_.consumer.OldestFetchable(partition));
  if (resumed > expected) {
    parts_.metrics.lost_offsets.Increment(static_cast<double>(resumed - expected));
    log::Write(log::Level::kError,
               fmt::format("Kafka deleted offsets {} to {} of {} before they were read: up to {} "
                           "lost; going on from {}",
                           expected, resumed - 1, name,
                           Counted(static_cast<uint64_t>(resumed - expected), "call"), offset));
  }
}

void GroupMember::Settle() {
  for (auto& [partition, cursor] : cursors_) ledger_.SetLastMark(partition, cursor.MarkLast());
  ledger_.Checkpoint(parts_.pipeline.added());
  ledger_.MarkSettled(parts_.pipeline.settled());
}

// Without knowing where each partition begins, a gap at the very start would pass unseen. But the
// others must not wait for one whose leader is away, so its start stays negative.
Offsets GroupMember::StartsOf(Offsets committed) {
  Offsets unread = committed;
  std::erase_if(unread, [](const auto& start) { return start.second >= 0; });
  try {
    Offsets oldest =
        parts_.consumer.OffsetsOfLeadersAt(kafka::kBeginning, unread, kafka::kRequestTimeout);
    oldest.merge(committed);
    return oldest;
  } catch (const Unavailable& error) {
    log::Debug("{}", error.what());  // the lag watch reports it if it lasts
    return committed;
  }
}

Offsets GroupMember::OnAssigned(const Offsets& partitions) {
  kafka::Commits commits;
  Retrier(Retrier::kForEver).Run([&] {
    if (!parts_.stop.requested()) commits = parts_.consumer.Committed(partitions);
  });
  if (parts_.stop.requested()) {
    parts_.consumer.SetPaused(true);  // so none of them is ever read
    return partitions;
  }

  Offsets starts = StartsOf(commits.offsets);
  ledger_.Assign(starts);
  ledger_.MarkCommitted(commits.offsets);
  assigned_ = true;
  for (auto& [partition, start] : starts) {
    const Trail trail = Trail::Parse(commits.metadata.at(partition), start);
    ledger_.settled_trail(partition) = trail;
    start = cursors_.insert_or_assign(partition, Cursor(start, trail)).first->second.start();
    before_their_end_.insert(partition);
  }
  log::Info("assigned {}{}", parts_.consumer.topic(), Listed(partitions));
  parts_.health.Report(Health::Concern::kGroup, std::nullopt);
  return starts;
}

void GroupMember::OnRevoked(const Offsets& partitions, bool lost) {
  const bool finishing = Finishing();
  if (!lost) {
    // The whole group waits for this, so it is cut short if the store is down.
    const auto deadline = Clock::now() + std::min(max_poll_interval_ / 2, kLongestDrain);
    while (!parts_.pipeline.Drain(kTick) && !parts_.retrier.outage() && Clock::now() < deadline) {
    }
    Settle();
    committer_.CommitNow(std::min(max_poll_interval_ / 4, kafka::kRequestTimeout));
  }
  const bool committed = ledger_.AllCommitted(partitions);
  abandoned_work_ |= !committed && parts_.stop.requested();
  if (!finishing || !committed) {
    log::Info("{} {}{}{}", lost ? "lost" : "gave up", parts_.consumer.topic(), Listed(partitions),
              committed ? "" : "; what is uncommitted will be read again");
  }
  if (lost && !finishing) parts_.health.Report(Health::Concern::kGroup, "no longer in its group");
  ledger_.Revoke(partitions);
  if (ledger_.HeldByGroup().empty()) committer_.TakeLossOfOffsets();  // it starts over anyway
  assigned_ = false;
  for (const auto& [partition, unused] : partitions) {
    cursors_.erase(partition);
    before_their_end_.erase(partition);
    parts_.metrics.ForgetLag(kafka::Number(partition));
  }
}

void GroupMember::ReportStatus() {
  Metrics& metrics = parts_.metrics;
  metrics.retries.Increment(static_cast<double>(parts_.retrier.retries()) -
                            metrics.retries.Value());
  parts_.rejections.UpdateHealth();
  if (!progress_period_.Due()) return;
  const uint64_t settled = parts_.pipeline.settled();
  log::Info("{} settled ({} in the last 30 s), {}, lag {}", Counted(settled, "record"),
            fmt::group_digits(settled - std::exchange(settled_at_last_progress_, settled)),
            Counted(parts_.rejections.count(), "dead letter"), lag_.total());
}

}  // namespace calllog
