#include "maintenance/purge.h"
#include "maintenance/upgrade.h"
#include "maintenance/verify.h"
#include "tests/support/export_lines.h"
#include "tests/support/fake_call_table.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

// Races between processes. A hook in the fake store runs one in the middle of another.
struct Erasure : FakeCallTable, testing::Test {
  Erasure() {
    settings.scan_threads = 1;
    table = Open();
  }

  // Runs `action` before the change with this number, counted over both tables from 0.
  void AtChange(int number, const std::function<void()>& action) {
    const auto hook = [number, action, changes = std::make_shared<int>()] {
      if ((*changes)++ == number) action();
    };
    main.BeforeEachChange(hook);
    companion.BeforeEachChange(hook);
  }

  void ExpectOnlyTheOtherCall() {
    EXPECT_THAT(AllRows(main), SizeIs(2));
    EXPECT_THAT(TimeRows(), SizeIs(1));
    EXPECT_THAT(ExportLines(*this), ElementsAre(LineOf(other)));
  }

  const Call made{"1001", "1002", LocalTime(2018, 3, 7, 8, 5), 65};
  const Call received{"1003", "1001", LocalTime(2018, 3, 7, 9, 5), 5};
  const Call other{"1002", "1003", LocalTime(2018, 3, 8), 1};
  const Period their_day{LocalTime(2018, 3, 7), LocalTime(2018, 3, 8) - 1};
  std::unique_ptr<CallTable> table;
};

struct ErasureAtEachStep : Erasure, testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(, ErasureAtEachStep, testing::Range(0, 3));

TEST_P(ErasureAtEachStep, AWriterRemovesWhatAPurgeHasScannedPast) {
  AtChange(GetParam(), [&] { Purge(*Open(), {.number = "1001"}); });
  EXPECT_EQ(WriteCalls(*table, {made, received, other}), 2);
  ExpectOnlyTheOtherCall();
}

TEST_P(ErasureAtEachStep, APeriodsPurgeFindsWhatAKilledWriterLeft) {
  WriteCalls(*table, {other});
  AtChange(GetParam(), [] { throw Error("killed"); });
  EXPECT_THAT([&] { WriteCalls(*table, {made}); }, Fails("killed"));
  Purge(*table, {.period = their_day, .lasting = false});
  ExpectOnlyTheOtherCall();
}

TEST_P(ErasureAtEachStep, AFailedPurgeHidesItsCallsAndARepairFinishesIt) {
  WriteCalls(*table, {made, received, other});
  AtChange(2 + GetParam(), [] { throw Error("the disk is full"); });
  EXPECT_THAT([&] { Purge(*table, {.number = "1001"}); }, Fails("the disk is full"));
  EXPECT_THAT(ExportLines(*this), ElementsAre(LineOf(other)));
  EXPECT_THAT(ExportLines(*this, their_day), IsEmpty());
  EXPECT_FALSE(table->LookUp("1001", {}).Next());
  const Findings findings = Verify(*table, {.repair = true});
  EXPECT_EQ(findings.count(Fault::kErased), 6 - GetParam());
  EXPECT_EQ(findings.total(), findings.count(Fault::kErased));
  ExpectOnlyTheOtherCall();
}

TEST_P(ErasureAtEachStep, ASecondPurgeFinishesAFailedOne) {
  for (const PurgeTarget& target :
       {PurgeTarget{.period = their_day, .lasting = false}, {.number = "1001"}}) {
    EXPECT_EQ(WriteCalls(*table, {made, received, other}), 0);
    AtChange(2 + GetParam(), [] { throw Error("killed"); });
    EXPECT_THAT([&] { Purge(*table, target); }, Fails("killed"));
    Purge(*table, target);
    ExpectOnlyTheOtherCall();
    EXPECT_THAT(table->erasure_rules()->all(), SizeIs(target.lasting ? 1 : 0));
  }
}

TEST_P(ErasureAtEachStep, ARepairInTheMiddleOfAPurgeRestoresNothing) {
  WriteCalls(*table, {made, received, other});
  AtChange(3 + GetParam(), [&] { Verify(*Open(), {.repair = true}); });
  Purge(*table, {.period = their_day, .lasting = false});
  ExpectOnlyTheOtherCall();
}

TEST_F(Erasure, ANumberThatIsReassignedGetsNewCalls) {
  const Call misdated{"1001", "1002", LocalTime(9018, 3, 7), 1};
  WriteCalls(*table, {made, misdated, other});
  Purge(*table, {.number = "1001"});
  ExpectOnlyTheOtherCall();
  EXPECT_EQ(WriteCalls(*table, {misdated}), 1);
  const LocalTime purged = table->erasure_rules()->ErasedAt("1001").value();
  EXPECT_EQ(WriteCalls(*table, {{"1001", "1002", purged, 1}}), 1);
  EXPECT_EQ(WriteCalls(*table, {{"1001", "1002", purged + 1, 1}}), 0);
  EXPECT_FALSE(table->erasure_rules()->ErasedAt("1002"));
}

TEST_F(Erasure, AnInterruptedPurgeOfAnOpenPeriodKeepsNoLaterCallOut) {
  WriteCalls(*table, {made});
  AtChange(2, [] { throw Error("killed"); });
  const PurgeTarget target{.period = {.from = their_day.from}, .lasting = false};
  EXPECT_THAT([&] { Purge(*table, target); }, Fails("killed"));
  const LocalTime purged = table->erasure_rules()->all().at(0).made_at;
  EXPECT_EQ(WriteCalls(*table, {made, {"1001", "1002", purged + 1, 1}}), 1);
}

TEST_F(Erasure, ARuleHoldsNoNumberAndCanBeForgotten) {
  Purge(*table, {.number = "4915112345678"});
  for (const Row& row : AllRows(companion)) {
    EXPECT_FALSE(row.key.contains("4915112345678"));
    for (const Cell& cell : row.cells) EXPECT_FALSE(cell.value.contains("4915112345678"));
  }
  const auto writer = Open();
  const Call call{"1002", "4915112345678", made.time, 1};
  EXPECT_EQ(WriteCalls(*writer, {call}), 1);
  EXPECT_THAT([&] { ForgetRule(*table, "nothing"); }, Fails<UsageError>("no rule"));
  ForgetRule(*table, table->erasure_rules()->all().at(0).id);
  EXPECT_EQ(WriteCalls(*writer, {call}), 0);
}

TEST_F(Erasure, AJobReadsWhatItsPeriodOrNumberHolds) {
  std::vector<Call> calls = {made, received};
  for (int day = 1; day <= 700; ++day)
    calls.push_back({"1002", "1003", made.time + int64_t{day} * 86'400, 1});
  WriteCalls(*table, calls);
  const size_t before = main.rows_read() + companion.rows_read();
  EXPECT_THAT(ExportLines(*this, their_day), SizeIs(2));
  EXPECT_EQ(Verify(*table, {.period = their_day}).total(), 0);
  EXPECT_EQ(CountRows(*table, {.period = their_day}).caller_rows, 2);
  EXPECT_EQ(Purge(*table, {.number = "1001"}).callee_rows, 2);
  EXPECT_LT(main.rows_read() + companion.rows_read() - before, 50);
}

TEST(TimeView, AWriterCatchesUpWithAnUpgradeThatPassedIt) {
  FakeCallTable store;
  store.settings.layout.time_view = false;
  const auto writer = store.Open();
  store.settings.layout.time_view.reset();
  store.main.BeforeEachChange([&] {
    store.main.BeforeEachChange({});
    Upgrade(*store.Open(), Millis(0));
  });
  WriteCalls(*writer, {{"1001", "1002", LocalTime(2018, 3, 7), 65}});
  EXPECT_THAT(store.TimeRows(), SizeIs(1));
}

TEST(TimeView, AnyRowIsRestoredFromTheTimeRowAndTheTimeRowFromAnother) {
  FakeCallTable store;
  const auto table = store.Open();
  const Call call{"1001", "1002", LocalTime(2018, 3, 7), 65};
  WriteRecords(*table, {{call, R"({"leg":"1"})"}, {call, R"({"leg":"2"})"}});
  const std::vector<Row> rows = AllRows(store.main);
  const std::vector<Row> time_rows = store.TimeRows();

  store.main.Delete(std::vector{rows[0].key, rows[1].key});
  EXPECT_EQ(Verify(*table, {.repair = true}).repaired_rows, 2);
  store.companion.Delete(std::vector{time_rows[0].key});
  EXPECT_EQ(Verify(*table, {.repair = true}).count(Fault::kNoTimeRow), 1);
  EXPECT_EQ(AllRows(store.main), rows);
  EXPECT_EQ(store.TimeRows(), time_rows);
}

}  // namespace
}  // namespace calllog
