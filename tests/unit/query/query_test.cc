#include "query/query.h"

#include "query/call_list.h"
#include "query/spellings.h"
#include "record/further_fields.h"
#include "tests/support/fake_call_table.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

constexpr LocalTime kNoon(2024, 3, 5, 12, 0, 0);

class QueryTest : public testing::Test {
 protected:
  // Makes the table, with a call from each of `callers` in its own month.
  CallTable& TableWith(const std::vector<std::string>& callers, const std::string& country = "") {
    fake_.settings.layout.country = country;
    table_ = fake_.Open();
    std::vector<Call> calls;
    cctz::civil_month month(kNoon);
    calls.reserve(callers.size());
    for (const std::string& caller : callers) calls.push_back({caller, "7", month++, 5});
    if (!calls.empty()) WriteCalls(*table_, calls);
    return *table_;
  }

 private:
  FakeCallTable fake_;
  std::unique_ptr<CallTable> table_;
};

TEST_F(QueryTest, TypedNumbersAreCleanedOrRefused) {
  CallTable& table = TableWith({"0171/555", "sip:101@pbx", "030/23125001"});
  for (const char* typed :
       {"0171/5550001", "(0171) 555-0001", "0171.555.0001", "０１７１５５５０００１",
        "\u202A0171 5550001\u202C", "tel:01715550001"}) {
    EXPECT_EQ(ReadTypedParty(table, typed), "01715550001") << typed;
  }
  for (const char* party :
       {"*97", "*21*0171#", "anonymous", "s", "0171/555", "sip:101@pbx", "030/23125001"}) {
    EXPECT_EQ(ReadTypedParty(table, party), party);
  }
  for (const char* typed :
       {"+49171*", "*5550001", "*", "0171%", "555O001", "101,102", "5550001/5550002"}) {
    EXPECT_THAT([&] { ReadTypedParty(table, typed); }, Fails<UsageError>("is not a number"))
        << typed;
  }
}

TEST_F(QueryTest, TypedNumbersAreReadByTheTablesCountry) {
  CallTable& table = TableWith({"+493023125001"}, "DE");
  for (const char* typed :
       {"030 23125001", "030/23125001", "0049 30 23125001", "+49 (0)30 23125001"}) {
    EXPECT_EQ(ReadTypedParty(table, typed), "+493023125001") << typed;
  }
  EXPECT_EQ(ReadTypedParty(table, "110"), "110");
  EXPECT_THAT(OtherSpellingsWithCalls(table, "+493023125001", {}), IsEmpty());
}

TEST_F(QueryTest, EachRecordComesOnceAndAllConditionsMustHold) {
  CallTable& table = TableWith({});
  const std::string busy = EncodeFields({{"disposition", "BUSY"}});
  const std::string busy_trunk = EncodeFields({{"disposition", "BUSY"}, {"trunk", "a=b"}});
  WriteRecords(table, {{{"1", "1", kNoon, 0}, busy},
                       {{"1", "1", kNoon, 0}, busy_trunk},
                       {{"1", "1", kNoon, 5}, ""},
                       {{"2", "1", kNoon, 0}, busy}});
  const auto count = [&](const std::vector<std::string>& conditions,
                         std::optional<Side> side = {}) {
    Query query{.numbers = {"1"}, .side = side};
    for (const std::string& text : conditions) query.where.push_back(FieldCondition::Parse(text));
    int records = 0;
    RunQuery(table, query, [&](const RecordView&) { ++records; });
    return records;
  };
  EXPECT_EQ(count({}), 4);
  EXPECT_EQ(count({}, Side::kCaller), 3);
  EXPECT_EQ(count({}, Side::kCallee), 4);
  EXPECT_EQ(count({"disposition=BUSY"}), 3);
  EXPECT_EQ(count({"disposition=BUSY", "trunk=a=b"}), 1);
  EXPECT_EQ(count({"disposition="}), 1);
}

TEST_F(QueryTest, EachSpellingLeadsToAllOthers) {
  const std::vector<std::vector<std::string>> subscribers = {
      {"+493023125001", "00493023125001", "011493023125001", "493023125001", "03023125001",
       "3023125001", "+4903023125001"},
      {"+12125550123", "12125550123", "2125550123"},
      {"+390212345678", "0212345678"},
      {"+78005550001", "88005550001"}};
  std::vector<std::string> stored = {"+4930231250011", "+49302312500", "0302312500", "110", "0110"};
  for (const auto& spellings : subscribers)
    stored.insert(stored.end(), spellings.begin(), spellings.end());
  CallTable& table = TableWith(stored);
  for (const auto& spellings : subscribers) {
    for (const std::string& spelling : spellings) {
      std::vector<std::string> others = spellings;
      std::erase(others, spelling);
      EXPECT_THAT(OtherSpellingsWithCalls(table, spelling, {}), UnorderedElementsAreArray(others))
          << spelling;
    }
  }
  EXPECT_THAT(OtherSpellingsWithCalls(table, "110", {}), IsEmpty());
}

TEST_F(QueryTest, OnlySpellingsWithCallsInThePeriodAreNamed) {
  CallTable& table = TableWith({"03023125001", "00493023125001"});
  EXPECT_THAT(OtherSpellingsWithCalls(table, "+493023125001", {.to = kNoon}),
              ElementsAre("03023125001"));
}

TEST_F(QueryTest, ThePeriodAndTheTimesAreInTheOutputZone) {
  CallTable& table = TableWith({});
  WriteCalls(table, {{"1", "2", LocalTime(2024, 3, 30, 22, 59, 59), 1},
                     {"1", "2", LocalTime(2024, 3, 30, 23, 0, 0), 2},
                     {"1", "1", LocalTime(2024, 3, 31, 21, 59, 59), 3},
                     {"1", "2", LocalTime(2024, 3, 31, 22, 0, 0), 4}});
  std::vector<std::string> lines;
  RunQuery(table,
           {.numbers = {"1"},
            .period = {LocalTime(2024, 3, 31, 0, 0, 0), LocalTime(2024, 3, 31, 23, 59, 59)},
            .zone = Zone("Europe/Berlin")},
           [&](const RecordView& view) { lines.push_back(LineOf(view.call)); });
  EXPECT_THAT(lines, ElementsAre("1,2,2024-03-31 00:00:00,0002", "1,1,2024-03-31 23:59:59,0003"));
}

std::string Listed(const CallList::Settings& settings) {
  std::string text;
  Output output([&](std::string_view part) { text += part; });
  CallList list(settings, output);
  const CallView view{{"1", "2", kNoon, 5}};
  list.Add(
      {view, EncodeFields({{"disposition", "BUSY"}, {"note", "=1,\n\x1B"}, {"cost", "-0.5"}})});
  list.Add({view, ""});
  list.Finish();
  return text;
}

TEST(CallList, ATableShowsTheDispositionOrThePickedFields) {
  EXPECT_THAT(
      Listed({.has_fields = true}),
      testing::StartsWith(
          "number          time                 direction  peer            duration  disposition\n"
          "1               2024-03-05 12:00:00  out        2                0:00:05  BUSY\n"
          "1               2024-03-05 12:00:00  out        2                0:00:05\n"));
  EXPECT_THAT(Listed({.has_fields = true, .fields = {"note", "cost"}}),
              testing::StartsWith("number          time                 direction  peer            "
                                  "duration  note         cost\n"
                                  "1               2024-03-05 12:00:00  out        2               "
                                  " 0:00:05  =1,\\x0A\\x1B  -0.5\n"));
}

TEST(CallList, CsvHoldsAllFieldsOrThePickedOnesAsText) {
  EXPECT_EQ(Listed({.format = CallList::Format::kCsv, .has_fields = true}),
            R"(number,time,direction,peer,duration,fields
1,2024-03-05 12:00:00,out,2,5,"{""cost"":""-0.5"",""disposition"":""BUSY"",""note"":""=1,\n\u001b""}"
1,2024-03-05 12:00:00,out,2,5,
)");
  EXPECT_EQ(
      Listed({.format = CallList::Format::kCsv, .has_fields = true, .fields = {"note", "cost"}}),
      "number,time,direction,peer,duration,note,cost\n"
      "1,2024-03-05 12:00:00,out,2,5,\"'=1,\n\x1B\",-0.5\n"
      "1,2024-03-05 12:00:00,out,2,5,,\n");
}

TEST(CallList, JsonHasFieldsOnlyWhereThereAreSome) {
  EXPECT_EQ(
      Listed({.format = CallList::Format::kJson, .has_fields = true, .fields = {"cost", "trunk"}}),
      R"([
{"number":"1","time":"2024-03-05 12:00:00","direction":"out","peer":"2","duration":5,"fields":{"cost":"-0.5"}},
{"number":"1","time":"2024-03-05 12:00:00","direction":"out","peer":"2","duration":5}
]
)");
}

}  // namespace
}  // namespace calllog
