// What every Table does. It runs on the embedded store and on the fake, unless CONTRACT_STORE names
// an HBase. Then the table is made through CONTRACT_ADMIN_STORE, since not every gateway can make
// one.

#include <map>
#include <random>

#include "base/parallel.h"
#include "hbase_client/store.h"
#include "tests/support/fake_table.h"
#include "tests/support/fixtures.h"
#include "tests/support/table_fixtures.h"

namespace calllog {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

std::string Setting(const char* variable, const std::string& otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

// Tests share one table, and each keeps to keys that begin with its name.
struct TableContract : testing::TestWithParam<std::string> {
  TableContract() {
    Open("CONTRACT_ADMIN_STORE", name)
        ->Create(
            {.families = {{"a", {.configuration = {{"k", "v"}}}}, {"b", {}}}, .split_keys = {"M"}});
    table = Open("CONTRACT_STORE", name);
  }

  std::unique_ptr<Table> Open(const char* variable, const TableName& table_name) {
    if (GetParam() == "Fake") return fakes[table_name.ToString()].Open();
    return OpenTable({.location = Setting(variable, scratch / "store"),
                      .tls = {.ca_file = Setting("CONTRACT_CA_FILE", "")},
                      .kerberos = {.keytab = Setting("CONTRACT_KEYTAB", "")}},
                     table_name, Access::kWrite, retrier);
  }

  std::vector<Row> Mine(ScanRequest request = {}) const {
    request.start = prefix + request.start;
    request.stop = request.stop.empty() ? PrefixEnd(prefix) : prefix + request.stop;
    return AllRows(*table, request);
  }

  Row Get(const std::string& key) const { return table->Get(std::vector{key}).at(0); }

  Scratch scratch;
  std::map<std::string, FakeTable> fakes;
  Retrier retrier{Millis(60'000)};
  const TableName name{Setting("CONTRACT_TABLE", "contract:rows")};
  const std::string prefix = testing::UnitTest::GetInstance()->current_test_info()->name() + "/"s;
  std::unique_ptr<Table> table;
};

INSTANTIATE_TEST_SUITE_P(, TableContract, testing::Values("Real", "Fake"),
                         [](const auto& test) { return test.param; });

TEST_P(TableContract, DescribesWhatExists) {
  EXPECT_TRUE(table->Describe());
  EXPECT_FALSE(Open("CONTRACT_STORE", TableName("contract:missing"))->Describe());
}

TEST_P(TableContract, CreatingAgainChangesNothing) {
  table->Create({.families = {{"other", {}}}});
  table.reset();
  Schema schema = Open("CONTRACT_ADMIN_STORE", name)->Describe().value_or(Schema());
  EXPECT_EQ(schema.families.size(), 2);
  EXPECT_EQ(schema.families["a"].configuration["k"], "v");
}

TEST_P(TableContract, WritingToAMissingTableSaysSo) {
  const auto missing = Open("CONTRACT_STORE", TableName("contract:missing"));
  EXPECT_THAT([&] { PutRows(*missing, {{"k", {{"a", "q", "v"}}}}); },
              Fails<NeedsOperator>("the table does not exist"));
}

TEST_P(TableContract, APutKeepsOtherCellsAndAnyBytes) {
  const std::string key = prefix + "\0\xFF"s;
  PutRows(*table, {{key, {{"b", "q", "\0\x80"s}, {"a", "z:z", "1"}, {"a", "", ""}}}});
  PutRows(*table, {{key, {{"a", "z:z", "2"}, {"a", "m", std::string(300, 'x')}}}});
  EXPECT_THAT(Get(key).cells, ElementsAre(Cell{"a", "", ""}, Cell{"a", "m", std::string(300, 'x')},
                                          Cell{"a", "z:z", "2"}, Cell{"b", "q", "\0\x80"s}));
}

TEST_P(TableContract, ARowComesBackAfterItsDelete) {
  const Row row{prefix, {{"a", "q", "v"}}};
  for (int i = 0; i < 20; ++i) {
    PutRows(*table, {row, row});
    ASSERT_EQ(Get(row.key), row);
    table->Delete(std::vector{row.key});
  }
  EXPECT_THAT(Get(row.key).cells, IsEmpty());
}

TEST_P(TableContract, ScansKeepToTheirRangeAndFamily) {
  const Row first{prefix + "1", {{"a", "q", "v"}}};
  const Row second{prefix + "1\0"s, {{"a", "q", "v"}, {"b", "q", "w"}}};
  const Row third{prefix + "2", {{"b", "q", "w"}}};
  PutRows(*table, {third, first, second});
  EXPECT_THAT(Mine({.limit = 1}), ElementsAre(first, second, third));
  EXPECT_THAT(Mine({.start = "1", .stop = "2"}), ElementsAre(first, second));
  EXPECT_THAT(Mine({.start = "1", .stop = "1"}), IsEmpty());
  EXPECT_THAT(Mine({.family = "b", .qualifier_prefix = "none"}),
              ElementsAre(Row{second.key}, Row{third.key}));
}

TEST_P(TableContract, ScansGiveWideRowsWholeAndPickCellsByTheirPrefix) {
  std::vector<Row> rows;
  std::vector<Row> picked;
  for (const int width : {0, 7, 8, 9, 0, 16, 300, 1, 40}) {
    picked.push_back({fmt::format("{}{}", prefix, picked.size())});
    for (int i = 0; i < width; ++i)
      picked.back().cells.push_back({"a", fmt::format("#{:03}", i), "v"});
    rows.push_back(picked.back());
    rows.back().cells.insert(rows.back().cells.end(), {{"a", "x", "1"}, {"a", "y", "2"}});
  }
  PutRows(*table, rows);
  for (const size_t limit : {1, 2, 3, 10, 4000}) {
    EXPECT_EQ(Mine({.limit = limit}), rows) << limit;
    EXPECT_EQ(Mine({.qualifier_prefix = "#", .limit = limit}), picked) << limit;
  }
}

TEST_P(TableContract, AScanOfWideRowsGoesOnInTheNextRegion) {
  std::vector<Row> rows;
  for (const char* side : {"L", "M"}) {
    for (int i = 0; i < 100; ++i) {
      Row& row = rows.emplace_back(Row{fmt::format("{}/{:02}", side, i)});
      for (int cell = 0; cell < 7 + i % 4; ++cell)
        row.cells.push_back({"a", std::to_string(cell), "v"});
    }
  }
  PutRows(*table, rows);
  for (size_t limit = 100; limit < 400; limit += 30) {
    EXPECT_TRUE(AllRows(*table, {.start = "L/", .stop = "M0", .limit = limit}) == rows) << limit;
  }
}

TEST_P(TableContract, ASplitRangeHasEachRowOnce) {
  std::vector<Row> rows;
  for (int i = 0; i < 400; i += 7)
    rows.push_back({fmt::format("{}999{}", prefix, i), {{"a", "q", "v"}}});
  std::ranges::sort(rows, {}, &Row::key);
  PutRows(*table, rows);
  const auto ranges = SplitRange(*table, {.start = prefix, .stop = PrefixEnd(prefix)}, 12);
  EXPECT_GE(ranges.size(), 12);
  std::vector<Row> found;
  for (const ScanRequest& range : ranges)
    std::ranges::move(AllRows(*table, range), std::back_inserter(found));
  EXPECT_EQ(found, rows);
}

TEST_P(TableContract, TakesBatchesLargerThanAFrameFromManyThreads) {
  std::vector<Row> rows;
  std::vector<std::string> keys;
  for (int i = 0; i < 6000; ++i) {
    keys.push_back(fmt::format("{}{:05}", prefix, i));
    rows.push_back({keys.back(), {{"a", "q", std::string(1200, static_cast<char>('a' + i % 26))}}});
  }
  InParallel(3, 3, [&](size_t third) {
    RowList batch(std::span<const Row>(rows).subspan(2000 * third, 2000));
    table->Put(batch);
  });
  EXPECT_TRUE(Mine() == rows);
  EXPECT_TRUE(table->Get(keys) == rows);
  table->Delete(keys);
  EXPECT_THAT(Mine(), IsEmpty());
}

TEST_P(TableContract, AgreesWithAModelAcrossReopening) {
  std::mt19937 random(6);
  std::map<std::string, std::map<std::pair<std::string, std::string>, std::string>> model;
  for (int step = 0; step < 200; ++step) {
    const std::string key = prefix + std::to_string(random() % 30);
    const Cell cell{random() % 2 == 0 ? "a" : "b", std::to_string(random() % 3),
                    std::to_string(step)};
    if (random() % 5 == 0) {
      table->Delete(std::vector{key});
      model.erase(key);
    } else {
      PutRows(*table, {{key, {cell}}});
      model[key][{cell.family, cell.qualifier}] = cell.value;
    }
    if (step % 50 != 49) continue;
    table.reset();
    table = Open("CONTRACT_STORE", name);
    std::vector<Row> expected;
    for (const auto& [row, cells] : model) {
      expected.push_back({row});
      for (const auto& [column, value] : cells) {
        expected.back().cells.push_back({column.first, column.second, value});
      }
    }
    ASSERT_EQ(Mine({.limit = 7}), expected);
  }
}

}  // namespace
}  // namespace calllog
