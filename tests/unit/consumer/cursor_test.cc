#include "consumer/cursor.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "consumer/offset_ledger.h"

namespace calllog {
namespace {

using kafka::Offset;
using testing::ElementsAre;
using testing::IsEmpty;

// One partition as librdkafka shows it, and a reader of it.
struct CursorTest : testing::Test {
  Offset end() const { return std::ssize(log); }

  void Append(int count) {
    while (count-- > 0) log.push_back(fmt::format("call {}", written++));
  }

  void Replace(Offset from, int count) {
    log.resize(static_cast<size_t>(from));
    Append(count);
  }

  void Restart(std::string_view metadata, Offset committed) {
    cursor = Cursor(committed, Trail::Parse(metadata, committed));
    position = cursor.start();
  }

  void Restart() { Restart(committed_trail.ToMetadata(read), read); }

  // In rounds of ten records.
  void ReadToEnd() {
    taken = 0;
    for (bool at_end = false; !at_end;) {
      if (position < oldest || position > end()) position = oldest;
      kafka::Message message{
          .offset = position, .partition_end = position == end(), .broker = broker};
      if (!message.partition_end) message.content.value = log[static_cast<size_t>(position++)];
      if (!Admit(message)) continue;
      at_end = message.partition_end;
      read = position;
      if (!at_end) stored.emplace(message.content.value);
      if (!at_end && ++taken % 10 != 0) continue;
      if (const auto mark = cursor.MarkLast()) committed_trail.Add(*mark);
    }
  }

  bool Admit(const kafka::Message& message) {
    if (cursor.Advance(message)) return true;
    const Cursor::Step step = cursor.Examine(message, oldest);
    position = step.seek.value_or(position);
    if (step.rewound_to) rewinds.push_back(*step.rewound_to);
    return step.take;
  }

  bool AllStored() const {
    return std::all_of(log.begin() + oldest, log.end(),
                       [&](const std::string& record) { return stored.contains(record); });
  }

  std::vector<std::string> log;
  int written = 0;
  Offset oldest = 0;
  int32_t broker = 1;
  Offset position = 0;

  Cursor cursor{kafka::kNoOffset, {}};
  Offset read = 0;
  Trail committed_trail;
  std::set<std::string> stored;
  int taken = 0;
  std::vector<Offset> rewinds;
};

TEST_F(CursorTest, AnUnchangedLogIsReadOnceThroughEveryDoubt) {
  Append(100);
  ReadToEnd();
  for (const auto& event : std::vector<std::function<void()>>{
           [&] { ++broker; }, [&] { cursor.Doubt(); }, [&] { cursor.Shortened(); },
           [&] { Restart(); }, [&] { position = 0; }}) {
    event();
    Append(7);
    ReadToEnd();
    EXPECT_EQ(taken, 7);
  }
  EXPECT_THAT(rewinds, IsEmpty());
}

TEST_F(CursorTest, NoChangeOfTheLogLosesARecord) {
  std::mt19937 random(18);
  Append(3000);
  ReadToEnd();
  for (size_t round = 1; round <= 200; ++round) {
    const Offset replaced = 1 + static_cast<Offset>(random() % (1U << random() % 12)) % end();
    const Offset kept = end() - replaced;
    Replace(kept, 1 + static_cast<int>(random() % static_cast<uint64_t>(2 * replaced + 20)));
    if (round % 3 == 0) ++broker;
    if (round % 3 == 1) cursor.Doubt();
    if (round % 3 == 2) Restart();
    ReadToEnd();
    ASSERT_TRUE(AllStored());
    ASSERT_EQ(rewinds.size(), round);
    ASSERT_LE(rewinds.back(), kept);
  }
}

TEST_F(CursorTest, ALogThatEndsAtTheMarkHasLostIt) {
  Append(21);
  ReadToEnd();
  Replace(20, 0);
  ReadToEnd();
  EXPECT_THAT(rewinds, ElementsAre(20));
  EXPECT_EQ(taken, 0);
  EXPECT_EQ(read, 20);
}

TEST_F(CursorTest, AnAnswerFromBeforeADoubtProvesNothing) {
  Append(20);
  ReadToEnd();
  Restart();
  cursor.Doubt();
  EXPECT_FALSE(Admit({.offset = position++, .broker = broker, .content = {log.back()}}));
  Replace(15, 30);
  ReadToEnd();
  EXPECT_TRUE(AllStored());
}

TEST_F(CursorTest, AnExpiredMarkIsNoChange) {
  Append(20);
  ReadToEnd();
  Append(20);
  oldest = 25;
  Restart();
  ReadToEnd();
  EXPECT_EQ(taken, 15);
  EXPECT_THAT(rewinds, IsEmpty());
}

TEST_F(CursorTest, ACommitWithoutMarksIsTrustedUntilTheLogIsSeenShorter) {
  Append(30);
  Restart("", 20);
  ReadToEnd();
  EXPECT_EQ(taken, 10);
  Restart("", 20);
  cursor.Shortened();
  ReadToEnd();
  EXPECT_EQ(taken, 30);
  Restart("", 40);
  ReadToEnd();
  EXPECT_EQ(taken, 30);
  EXPECT_THAT(rewinds, ElementsAre(0, 0));
}

TEST(Trail, HasOneSpelling) {
  const Trail trail = Trail::Parse("calllog1 1500 999 0000beef 1499 ffffffff", 1500);
  EXPECT_EQ(trail.newest(), (Mark{1499, 0xFFFFFFFF}));
  EXPECT_EQ(trail.ToMetadata(1000), "calllog1 1000 999 0000beef");
}

TEST(Trail, IgnoresMetadataThatIsNotForThisOffset) {
  for (const char* text : {"", "host-7", "calllog1", "calllog1 8 4 00", "calllog2 9 4 00",
                           "calllog1 9 9 00", "calllog1 9 -1 00", "calllog1 9 4"}) {
    EXPECT_TRUE(Trail::Parse(text, 9).empty()) << text;
  }
}

TEST(Trail, StaysShortAndDenseNearItsEnd) {
  constexpr Offset kStep = 1000;
  constexpr Offset kLast = 50'000 * kStep;
  Trail trail;
  for (Offset offset = 0; offset <= kLast; offset += kStep) trail.Add({offset});
  EXPECT_LT(trail.ToMetadata(kLast + 1).size(), 1024);
  Offset after = kLast;
  for (; !trail.empty(); trail.DropNewest()) {
    EXPECT_LE(after - trail.newest().offset, std::max(kStep, 3 * (kLast - after)));
    after = trail.newest().offset;
  }
  EXPECT_EQ(after, 0);
}

TEST(OffsetLedger, CommitsNoMarkOfAnUnsettledRecord) {
  const auto partition = kafka::Partition(0);
  OffsetLedger ledger;
  ledger.Assign({{partition, 0}});
  uint64_t records = 0;
  for (const Mark mark : {Mark{49, 1}, Mark{19, 2}}) {  // the log has changed in between
    ledger.MarkRead(partition, mark.offset + 1);
    ledger.SetLastMark(partition, mark);
    ledger.Checkpoint(records += 50);
  }
  ledger.MarkSettled(50);
  EXPECT_EQ(ledger.settled_trail(partition).ToMetadata(50), "calllog1 50 49 00000001");
  ledger.MarkSettled(100);
  EXPECT_EQ(ledger.Committable().at(partition), 20);
  EXPECT_EQ(ledger.settled_trail(partition).ToMetadata(20), "calllog1 20 19 00000002");
}

}  // namespace
}  // namespace calllog
