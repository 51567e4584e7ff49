#include <algorithm>
#include <random>
#include <set>
#include <tuple>

#include "maintenance/purge.h"
#include "maintenance/upgrade.h"
#include "maintenance/verify.h"
#include "query/query.h"
#include "report/load/snapshot.h"
#include "tests/support/export_lines.h"
#include "tests/support/fake_call_table.h"
#include "tests/support/key_encodings.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

using Lines = std::vector<std::string>;

constexpr std::array kNumbers = {"138", "1380", "13", "a_b", "a", "13900000002"};
constexpr Period kSomeMonths(LocalTime(2018, 2, 15), LocalTime(2019, 1, 9));

enum class Kind { kWithTimeView, kWithoutTimeView, kLean, kInherited };

std::string Line(const Call& call, std::string_view fields) {
  std::string line;
  AppendRecordLine(call, fields, line);
  return line.substr(0, line.size() - 1);
}

// Records with many equal keys are delivered in any order and any number of times. Every reader
// must give exactly the distinct ones.
struct Readers : FakeCallTable, testing::TestWithParam<Kind> {
  Readers() {
    if (GetParam() == Kind::kInherited) CreateWithoutLayout();
    if (GetParam() == Kind::kWithoutTimeView) settings.layout.time_view = false;
    if (GetParam() == Kind::kLean) settings.layout.cells = CellSet::kLean;
    table = Open();
    std::vector<Record> deliveries;
    std::set<std::string> seen;
    while (calls.size() < 300) {
      const Call call{Number(), Number(), Time(), static_cast<uint32_t>(random() % 3 * 600 + 7)};
      if (!seen.insert(LineOf(call)).second) continue;
      calls.push_back(call);
      std::set<std::string> distinct;
      for (auto copies = 1 + random() % 4; copies > 0; --copies) {
        const auto leg = random() % 6;
        deliveries.push_back({call, leg < 3 ? fmt::format(R"({{"leg":"{}"}})", leg) : ""});
        distinct.insert(deliveries.back().fields);
      }
      if (distinct.size() > 1) distinct.erase("");
      for (const std::string& fields : distinct) records.push_back({call, fields});
    }
    std::ranges::shuffle(deliveries, random);
    for (auto next = deliveries.begin(); next != deliveries.end();) {
      const auto end = next + std::min<ptrdiff_t>(deliveries.end() - next, 30);
      WriteRecords(*table, {std::exchange(next, end), end});
    }
    right_rows = AllRows(main);
    if (GetParam() == Kind::kInherited) Respell();
  }

  std::string Number() { return kNumbers.at(random() % kNumbers.size()); }
  LocalTime Time() {
    return LocalTime(2017, 11, 1) + static_cast<int64_t>(random() % 150 * 5 * 86'399);
  }
  static std::string Key(const Call& call, RowKind kind) { return KeyOf(call, kind, 6); }

  // Gives a third of the rows other keys as well, or instead.
  void Respell() {
    std::vector<Row> added;
    std::vector<std::string> removed;
    for (const Row& row : right_rows) {
      RowKey key;
      if (random() % 3 != 0 || !ParseKey(row.key, key)) continue;
      if (random() % 2 == 0) removed.push_back(row.key);
      for (auto copies = 1 + random() % 2; copies > 0; --copies) {
        const auto keys =
            SpellingsOf(key, random() % 3 == 0 ? static_cast<int>(random() % 6) : key.bucket);
        added.push_back({keys[random() % keys.size()], row.cells});
      }
    }
    main.Delete(removed);
    PutRows(main, added);
  }

  void LoseRows(size_t count) {
    for (size_t i = 0; i < count; ++i) {
      for (int bucket = 0; bucket < 6; ++bucket) {
        main.Delete(SpellingsOf({calls[i], static_cast<Side>(i % 2)}, bucket));
      }
    }
  }

  Lines LinesWhere(const std::function<bool(const Call&)>& wanted) const {
    Lines lines;
    for (const auto& [call, fields] : records) {
      if (wanted(call)) lines.push_back(Line(call, fields));
    }
    std::ranges::sort(lines);
    return lines;
  }

  Lines LinesIn(const Period& period) const {
    return LinesWhere([&](const Call& call) { return period.Contains(call.time); });
  }

  std::mt19937 random{5};
  std::vector<Call> calls;
  std::vector<Record> records;
  std::unique_ptr<CallTable> table;
  std::vector<Row> right_rows;
};

constexpr std::array kKindNames = {"WithTimeView", "WithoutTimeView", "Lean", "Inherited"};

INSTANTIATE_TEST_SUITE_P(Tables, Readers,
                         testing::Values(Kind::kWithTimeView, Kind::kWithoutTimeView, Kind::kLean,
                                         Kind::kInherited),
                         [](const auto& test) { return kKindNames.at(test.index); });

TEST_P(Readers, AQueryEqualsAPlainFilter) {
  for (int i = 0; i < 60; ++i) {
    const std::string number = Number();
    Query query{.numbers = {number}};
    if (i % 5 != 0) query.period.from = Time();
    if (i % 7 != 0) query.period.to = std::max(query.period.from, Time());
    if (i % 3 != 0) query.side = static_cast<Side>(i % 2);
    if (i % 4 == 0) query.peer = Number();

    Lines found;
    LocalTime last = kEarliestTime;
    RunQuery(*table, query, [&](const RecordView& view) {
      EXPECT_LE(std::exchange(last, view.call.time), view.call.time);
      EXPECT_EQ(view.owner(), number);
      found.push_back(Line(view.call, view.fields));
    });
    std::ranges::sort(found);
    ASSERT_EQ(found, LinesWhere([&](const Call& call) {
                const bool made = call.caller == number && query.side != Side::kCallee &&
                                  query.peer.value_or(call.callee) == call.callee;
                const bool received = call.callee == number && query.side != Side::kCaller &&
                                      query.peer.value_or(call.caller) == call.caller;
                return (made || received) && query.period.Contains(call.time);
              }));
  }
}

TEST_P(Readers, SeveralNumbersMergeInTimeOrderUpToTheLimit) {
  std::vector<LocalTime> times;
  std::set<std::string> owners;
  RunQuery(*table, {.numbers = {"138", "a", "138"}, .limit = 50}, [&](const CallView& view) {
    times.push_back(view.call.time);
    owners.insert(view.owner());
  });
  EXPECT_EQ(times.size(), 50);
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_THAT(owners, testing::ElementsAre("138", "a"));
}

TEST_P(Readers, ExportGivesEachRecordOnceEvenFromOneOfItsRows) {
  LoseRows(100);
  for (const size_t threads : {1, 6, 40}) {
    settings.scan_threads = threads;
    for (const Period& period : {Period(), kSomeMonths})
      EXPECT_EQ(ExportLines(*this, period), LinesIn(period));
  }
}

TEST_P(Readers, ASnapshotGivesBothViewsInOrder) {
  LoseRows(100);
  const Scratch scratch;
  const Stop stop;
  for (const Period& period : {Period(), kSomeMonths}) {
    std::vector<RecordView> expected;
    for (const auto& [call, fields] : records) {
      if (!period.Contains(call.time)) continue;
      expected.push_back({{call, Side::kCaller}, fields});
      if (call.caller != call.callee) expected.push_back({{call, Side::kCallee}, fields});
    }
    std::ranges::sort(expected, {}, [](const RecordView& view) {
      return std::tie(view.owner(), view.call.time, view.peer(), view.call.seconds, view.side,
                      view.fields);
    });
    std::vector<RecordView> views;
    Snapshot({*table, period, kLatestTime, {}}, scratch / "work", stop)
        .Read([&](const RecordView& view) { views.push_back(view); });
    EXPECT_TRUE(views == expected);
  }
}

TEST_P(Readers, RepairGivesTheRightTable) {
  const Findings found = Verify(*table, {});
  EXPECT_EQ(found.count(Fault::kWrongSalt) > 0, GetParam() == Kind::kInherited);
  EXPECT_EQ(found.count(Fault::kOldSpelling) > 0, GetParam() == Kind::kInherited);
  EXPECT_EQ(found.total(), found.count(Fault::kWrongSalt) + found.count(Fault::kOldSpelling));
  EXPECT_EQ(Verify(*table, {.repair = true}).total(), found.total());
  EXPECT_EQ(AllRows(main), right_rows);
}

TEST_P(Readers, ARestoredRowGetsTheRecordsOfTheOthers) {
  LoseRows(100);
  const auto in_period = std::ranges::count_if(std::span(calls).first(100), [](const Call& call) {
    return kSomeMonths.Contains(call.time);
  });
  const Findings found = Verify(*table, {.period = kSomeMonths, .repair = true});
  EXPECT_EQ(found.count(Fault::kNoCallerRow) + found.count(Fault::kNoMirror), in_period);
  Verify(*table, {.repair = true});
  EXPECT_EQ(AllRows(main), right_rows);
}

TEST_P(Readers, EachFaultIsCountedAndFixedAndTheUnknownIsKept) {
  Verify(*table, {.repair = true});
  const Cell note{"f2", "note", "kept"};
  const Row stranger{"zz-not-a-call", {note}};
  const Row misplaced{SpellingsOf({calls[3], Side::kCallee}, 77)[0], {note}};
  main.Delete(std::vector{Key(calls[0], RowKind::kMirror), Key(calls[1], RowKind::kCaller)});
  PutRows(
      main,
      {{Key(calls[2], RowKind::kCaller), {{"f1", "build_time_ts", "wrong"}}}, misplaced, stranger});
  const Record& fuller =
      *std::ranges::find_if(records.rbegin(), records.rend(),
                            [](const Record& record) { return !record.fields.empty(); });
  PutRows(main,
          {{Key(fuller.call, RowKind::kMirror), {{"f2", FieldsColumn(fuller.fields), "{}"}}}});
  const std::vector<Row> damaged = AllRows(main);

  const Findings found = Verify(*table, {});
  EXPECT_EQ(AllRows(main), damaged);
  EXPECT_EQ(found.count(Fault::kNoMirror), 1);
  EXPECT_EQ(found.count(Fault::kNoCallerRow), 1);
  EXPECT_EQ(found.count(Fault::kWrongSalt), 1);
  EXPECT_EQ(found.count(Fault::kWrongCells), 3);
  EXPECT_EQ(found.count(Fault::kMissingRecord), 1);
  EXPECT_EQ(found.count(Fault::kNotACall), 1);
  EXPECT_EQ(found.total(), 8);

  Verify(*table, {.repair = true});
  std::ranges::find(right_rows, Key(calls[3], RowKind::kMirror), &Row::key)->cells.push_back(note);
  right_rows.push_back(stranger);
  EXPECT_EQ(AllRows(main), right_rows);
}

TEST_P(Readers, NothingBringsAnErasedCallBack) {
  const Period before{.to = calls[0].time - 1};
  const auto rows = AllRows(main);
  EXPECT_GT(CountRows(*table, {.number = "138"}).callee_rows, 0);
  EXPECT_EQ(AllRows(main), rows);

  Purge(*table, {.number = "138"});
  Purge(*table, {.period = before});
  const auto kept = [&](const Call& call) {
    return call.caller != "138" && call.callee != "138" && !before.Contains(call.time);
  };
  EXPECT_EQ(Verify(*table, {}).count(Fault::kErased), 0);
  EXPECT_EQ(WriteRecords(*table, records), records.size() - LinesWhere(kept).size());
  Verify(*table, {.repair = true});
  EXPECT_EQ(ExportLines(*this), LinesWhere(kept));
  EXPECT_EQ(AllRows(main).size(), 2 * std::ranges::count_if(calls, kept));
}

TEST_P(Readers, AnUpgradeThatFailsAtAnyWriteCanBeRunAgain) {
  if (table->time_view() == TimeView::kOff) LoseRows(50);
  settings.layout.time_view.reset();
  settings.scan_threads = 1;
  for (int allowed = 0; Open()->time_view() != TimeView::kReady; ++allowed) {
    int changes = 0;
    const auto crash = [&] {
      if (changes++ == allowed) throw Error("killed");
    };
    main.BeforeEachChange(crash);
    companion.BeforeEachChange(crash);
    try {
      Upgrade(*Open(), Millis(0));
    } catch (const Error& error) {
      ASSERT_STREQ(error.what(), "killed");
    }
    main.BeforeEachChange({});
    companion.BeforeEachChange({});
    ASSERT_EQ(ExportLines(*this, kSomeMonths), LinesIn(kSomeMonths));
  }
  EXPECT_EQ(TimeRows().size(), calls.size());
  EXPECT_FALSE(Open()->inherited());
  EXPECT_EQ(Verify(*Open(), {}).total(), 0);
}

}  // namespace
}  // namespace calllog
