#include "consumer/check.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "record/call_text.h"
#include "tests/support/fake_call_table.h"

namespace calllog {
namespace {

using testing::ElementsAre;

Record RecordOf(int number, std::string fields = "") {
  return {{fmt::format("99{:04}", number), "110", LocalTime(2024, 3, 5, 10, 0, number), 5},
          std::move(fields)};
}

class CheckTest : public testing::Test {
 protected:
  void Store(const std::vector<Record>& records) {
    RecordList list;
    for (const Record& record : records) list.Add(record.call, record.fields);
    fake_.Open()->Write(list.all());
  }

  // The inputs are named 0, 1 and so on.
  std::vector<Account> Run(const std::vector<std::vector<Record>>& inputs) {
    const auto table = fake_.Open(CallTable::Purpose::kRead);
    Check check(*table);
    for (size_t i = 0; i < inputs.size(); ++i) {
      check.BeginInput(std::to_string(i));
      for (const Record& record : inputs[i]) check.Accept(record);
    }
    Output output([&](std::string_view lines) { missing_ += lines; });
    return check.Finish(output, Stop());
  }

  FakeCallTable fake_;
  std::string missing_;
};

TEST_F(CheckTest, CountsEachRecordOnceAndPrintsTheMissingOnes) {
  const Record busy = RecordOf(1, R"({"cause":"17"})");
  const Record answered = RecordOf(1, R"({"cause":"16"})");
  Store({busy, RecordOf(2)});
  fake_.Open()->PutErasureRules({{.id = "1", .number_hash = ErasureRule::HashOf("990003")}});

  EXPECT_THAT(
      Run({{busy, answered, RecordOf(2), RecordOf(2)}, {RecordOf(1), answered, RecordOf(3)}}),
      ElementsAre(Account{.input = "0", .stored = 2, .missing = 1, .repeated = 1},
                  Account{.input = "1", .erased = 1, .repeated = 2}));
  std::string expected(kRecordHeader);
  AppendRecordLine(answered.call, answered.fields, expected);
  EXPECT_EQ(missing_, expected);
}

TEST_F(CheckTest, AFullerRecordHoldsABareOneButNotTheOtherWayRound) {
  Store({RecordOf(1, R"({"a":"b"})"), RecordOf(2)});
  EXPECT_THAT(Run({{RecordOf(1)}, {RecordOf(2, R"({"a":"b"})")}}),
              ElementsAre(Account{.input = "0", .stored = 1}, Account{.input = "1", .missing = 1}));
}

TEST_F(CheckTest, ARecordIsMissingIfAnyOfItsRowsLacksIt) {
  const std::vector<Record> records = {RecordOf(1), RecordOf(1, R"({"a":"b"})"), RecordOf(2)};
  for (const RowKind kind : {RowKind::kCaller, RowKind::kMirror, RowKind::kTime}) {
    Store(records);
    const std::vector keys = {KeyOf(records[0].call, kind, 6)};
    fake_.Open()->Delete(kind, keys);
    EXPECT_THAT(Run({{records[0], records[2]}}),
                ElementsAre(Account{.input = "0", .stored = 1, .missing = 1}));
    Store({records[0]});
    EXPECT_THAT(Run({{records[1], records[2]}}),
                ElementsAre(Account{.input = "0", .stored = 1, .missing = 1}));
  }
}

TEST_F(CheckTest, FindsACallUnderAnOldKey) {
  fake_.CreateWithoutLayout();
  const Call call = RecordOf(1).call;
  const Row row{OwnerPrefix(BucketOf(call.caller, call.time, 6), call.caller) +
                    "2024-03-05 10:00:01_110_1_0005",
                {{"f1", "call1", call.caller}}};
  RowList batch({&row, 1});
  fake_.main.Put(batch);
  EXPECT_THAT(Run({{RecordOf(1), RecordOf(2)}}),
              ElementsAre(Account{.input = "0", .stored = 1, .missing = 1}));
}

TEST_F(CheckTest, GivesTheSameAnswerForDenseAndSparseInputs) {
  constexpr int kCalls = 12'000;
  std::mt19937 random(17);
  std::vector<Record> stored;
  std::set<int> absent;
  for (int number = 0; number < kCalls; ++number) {
    random() % 10 == 0 ? void(absent.insert(number)) : stored.push_back(RecordOf(number));
  }
  Store(stored);
  for (const int step : {1, 23, 1000}) {
    std::vector<Record> input;
    Account expected{"0"};
    for (int number = 0; number < kCalls; number += step) {
      input.push_back(RecordOf(number));
      ++(absent.contains(number) ? expected.missing : expected.stored);
    }
    EXPECT_THAT(Run({input}), ElementsAre(expected)) << step;
  }
}

}  // namespace
}  // namespace calllog
