#include <random>

#include "consumer/batch_queue.h"
#include "consumer/offset_ledger.h"
#include "generator/generator.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using kafka::Offsets;
using kafka::Partition;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Millis kNever = std::chrono::hours(1);

void AddCalls(BatchQueue& queue, int count) {
  Generator generator({});
  for (int i = 0; i < count; ++i) queue.Add({generator.Next()});
}

TEST(BatchQueue, SealsAtThirtyAndSharesABacklog) {
  BatchQueue queue({.linger = kNever, .writers = 2});
  AddCalls(queue, 4 * 30 + 7);
  const auto first = queue.Take();
  const auto second = queue.Take();
  ASSERT_THAT(first, SizeIs(2));
  ASSERT_THAT(second, SizeIs(2));
  EXPECT_EQ(first[0].size(), 30);

  queue.Finish(second);
  EXPECT_EQ(queue.settled(), 0);
  queue.Finish(first);
  EXPECT_EQ(queue.settled(), 120);
}

TEST(BatchQueue, SharingCanBeTurnedOff) {
  BatchQueue queue({.batches_per_write = 1, .writers = 1});
  AddCalls(queue, 90);
  EXPECT_THAT(queue.Take(), SizeIs(1));
}

TEST(BatchQueue, AShareEndsWithTheBatchThatMakesItLargeEnough) {
  BatchQueue queue({.writers = 1});
  AddCalls(queue, 300);
  EXPECT_THAT(queue.Take(61), SizeIs(3));
}

TEST(BatchQueue, SealsATailOfOneAfterTheLinger) {
  BatchQueue queue({.linger = Millis(20)});
  std::vector<Batch> taken;
  std::jthread writer([&] { taken = queue.Take(); });
  AddCalls(queue, 1);
  writer.join();
  ASSERT_THAT(taken, SizeIs(1));
  EXPECT_EQ(taken[0].size(), 1);
  EXPECT_GE(Clock::now() - taken[0].opened, Millis(20));
}

TEST(BatchQueue, TheBudgetCoversWhatIsBeingWritten) {
  BatchQueue queue({.batch_size = 1, .writers = 1, .budget_bytes = 1000});
  queue.Add(std::string(2000, 'x'), Cause::kTooLong);
  const auto batches = queue.Take();
  EXPECT_FALSE(queue.WaitForRoom(Millis(0)));
  queue.Finish(batches);
  EXPECT_TRUE(queue.WaitForRoom(Millis(0)));
}

TEST(BatchQueue, AWritersFailureReachesTheReaderAndSettlesNothing) {
  BatchQueue queue({});
  AddCalls(queue, 30);
  queue.Take();
  queue.Close(std::make_exception_ptr(Error("broken")));
  EXPECT_THAT([&] { queue.Drain(kNever); }, Fails("broken"));
  EXPECT_EQ(queue.settled(), 0);
}

TEST(OffsetLedger, ForgetsWorkFromBeforeARevoke) {
  const auto partition = Partition(0);
  OffsetLedger ledger;
  ledger.Assign({{partition, 0}});
  ledger.MarkRead(partition, 50);
  ledger.Checkpoint(50);
  ledger.Revoke({{partition, 0}});
  ledger.Assign({{partition, 80}});
  ledger.MarkSettled(50);
  EXPECT_THAT(ledger.Committable(), IsEmpty());
}

TEST(OffsetLedger, NeverPassesAnUnsettledRecord) {
  std::mt19937 random(4);
  OffsetLedger ledger;
  Offsets next = {{Partition(0), 0}, {Partition(1), 7}, {Partition(2), 0}};
  ledger.Assign(next);
  std::vector<std::pair<Partition, kafka::Offset>> records;
  size_t settled = 0;
  for (int step = 0; step < 3000; ++step) {
    const auto partition = Partition(random() % 3);
    next[partition] += static_cast<int64_t>(random() % 3);  // offsets have gaps
    records.emplace_back(partition, next[partition]++);
    ledger.MarkRead(partition, next[partition]);
    if (random() % 5 == 0) ledger.Checkpoint(records.size());
    if (random() % 20 != 0) continue;
    settled += random() % (records.size() - settled + 1);
    ledger.MarkSettled(settled);
    ledger.MarkCommitted(ledger.Committable());
    const Offsets committed = ledger.Committed();
    for (const auto& [of, offset] : std::span(records).subspan(settled)) {
      ASSERT_LE(committed.at(of), offset);
    }
  }
  ledger.Checkpoint(records.size());
  ledger.MarkSettled(records.size());
  ledger.MarkCommitted(ledger.Committable());
  EXPECT_EQ(ledger.Committed(), next);
  EXPECT_TRUE(ledger.AllCommitted(next));
}

}  // namespace
}  // namespace calllog
