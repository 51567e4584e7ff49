#include "web/api.h"

#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "maintenance/purge.h"
#include "report/report.h"
#include "tests/support/call_table_fixtures.h"
#include "tests/support/fixtures.h"

namespace calllog::web {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kDesk = "+493023125001";

// One key of each object in a list.
std::vector<std::string> Each(const Json& list, const char* key) {
  std::vector<std::string> values;
  for (const Json& object : list) values.push_back(object.at(key));
  return values;
}

class ApiTest : public testing::Test {
 protected:
  void SetUp() override {
    WriteCalls(table, {{kDesk, "102", LocalTime(2024, 3, 5, 10, 0, 0), 60},
                       {"102", kDesk, LocalTime(2024, 3, 5, 23, 30, 0), 30},
                       {kDesk, "103", LocalTime(2024, 4, 1, 10, 0, 0), 10},
                       {"03023125001", "103", LocalTime(2023, 1, 1, 10, 0, 0), 5}});
  }

  void Report() {
    MakeReport(
        table,
        {.out = scratch / "report.db", .contacts = {{kDesk, "Front desk"}, {"102", "Back desk"}}},
        Stop());
  }

  Json Ask(std::string (Api::*answer)(const Parameters&), const Parameters& parameters = {}) {
    return Json::parse((api.*answer)(parameters));
  }

  std::vector<std::string> Found(const std::string& text) {
    return Each(Ask(&Api::Search, {{"q", text}})["matches"], "number");
  }

  Scratch scratch;
  Retrier retrier{Millis(5000)};
  CallTable table{MakeEmbeddedTableSettings(scratch), CallTable::Purpose::kWrite, retrier};
  LiveTable live{MakeEmbeddedTableSettings(scratch)};
  Api api{live, scratch / "report.db"};
};

TEST_F(ApiTest, ANumberHasItsCallsAtOnceAndItsNameAfterAReport) {
  const Parameters asked = {{"number", "+49 30 23125001"}, {"period", "2024"}};
  Json answer = Ask(&Api::Number, asked);
  EXPECT_EQ(
      DumpJson(answer["total"]),
      R"({"calls":3,"seconds":100,"made":2,"received":1,"made_seconds":70,"received_seconds":30})");
  EXPECT_EQ(answer["series"]["2024-03"]["seconds"], 90);
  EXPECT_TRUE(answer["portrait"].is_null());
  Report();
  answer = Ask(&Api::Number, asked);
  EXPECT_EQ(answer["name"], "Front desk");
  EXPECT_EQ(answer["portrait"]["active_days"], 2);
  EXPECT_THAT(Each(answer["peers"], "name"), ElementsAre("Back desk", ""));
  EXPECT_FALSE(answer["report"].contains("workflow"));  // a path on the server
}

TEST_F(ApiTest, OtherSpellingsAreNamedAndFound) {
  EXPECT_EQ(Ask(&Api::Number, {{"number", kDesk}})["other_spellings"], Json({"03023125001"}));
  EXPECT_THAT(Ask(&Api::Number, {{"number", kDesk}, {"period", "2024"}})["other_spellings"],
              IsEmpty());
  EXPECT_THAT(Found("0049 30 23125001"), ElementsAre(kDesk, "03023125001"));
  EXPECT_THAT(Found("030/23125001"), ElementsAre("03023125001", kDesk));
}

TEST_F(ApiTest, SearchTakesTheStartOfANumberOrPartOfAName) {
  Report();
  EXPECT_THAT(Found("10"), ElementsAre("102", "103"));
  EXPECT_THAT(Found("DESK"), ElementsAre(kDesk, "102"));
  EXPECT_THAT(Found("%"), IsEmpty());
}

TEST_F(ApiTest, SearchFindsAnyDigitsAndNumbersNewerThanTheReport) {
  EXPECT_THAT(Found("+4930"), ElementsAre(kDesk));
  Report();
  EXPECT_THAT(Found("50 01"), ElementsAre(kDesk, "03023125001"));
  EXPECT_THAT(Found("3125"), ElementsAre(kDesk, "03023125001"));
  WriteCalls(table, {{"104", "1", LocalTime(2024, 5, 1, 0, 0, 0), 5}});
  EXPECT_TRUE(
      Eventually([&] { return Found("10") == std::vector<std::string>{"102", "103", "104"}; }));
}

TEST_F(ApiTest, SearchIgnoresCaseAccentsAndTheOrderOfWords) {
  const std::vector<std::pair<std::string, std::string>> names = {
      {"Élodie", "élodie"},   {"Élodie", "elodie"},   {"Петров", "петров"},
      {"MÜLLER", "Müller"},   {"José", "jose"},       {"Anna Schmidt", "Schmidt, Anna"},
      {"O’Brien", "o'brien"}, {"O'Brien", "O’Brien"}, {"Straße", "STRASSE"},
      {"Łódź", "lodz"}};
  for (const auto& [name, typed] : names) {
    MakeReport(table, {.out = scratch / "report.db", .contacts = {{"102", name}, {"103", "Other"}}},
               Stop());
    EXPECT_THAT(Found(typed), ElementsAre("102")) << typed;
  }
}

TEST_F(ApiTest, ADamagedReportCostsOnlyWhatItHeld) {
  Report();
  std::filesystem::resize_file(scratch / "report.db", 40'000);
  const Json answer = Ask(&Api::Number, {{"number", kDesk}});
  EXPECT_EQ(answer["total"]["calls"], 3);
  EXPECT_THAT(answer["report_problem"].get<std::string>(), HasSubstr("report.db"));
  EXPECT_THAT(Found("10"), ElementsAre("102", "103"));
}

TEST_F(ApiTest, PagesByPositionRepeatAndSkipNothingWhileCallsArrive) {
  std::mt19937 random(1);
  RecordList records;
  for (int i = 0; i < 200; ++i) {
    const Call call{"7", std::to_string(6 + random() % 3),
                    LocalTime(2024, 10, 27, 0, static_cast<int>(random() % 4 * 30), 0), 5};
    records.Add(call, fmt::format(R"({{"leg":"{}"}})", i));
  }
  table.Write(records.all());
  const Parameters asked = {{"number", "7"}, {"output-timezone", "Europe/Berlin"}};
  const auto page = [&](Parameters more) {
    more.insert(asked.begin(), asked.end());
    return Ask(&Api::Calls, more);
  };
  const Json all = page({{"limit", "1000"}})["calls"];
  ASSERT_EQ(all.size(), 200);

  Json current = page({{"limit", "7"}});
  Json seen = current["calls"];
  WriteCalls(table, {{"7", "1", LocalTime(2020, 1, 1, 0, 0, 0), 5}});
  ASSERT_TRUE(Eventually([&] { return page({{"limit", "1000"}})["calls"].size() == 201; }));
  while (current.contains("next")) {
    const Json next = page({{"limit", "7"}, {"after", current["next"]}});
    EXPECT_EQ(page({{"limit", "7"}, {"before", next["previous"]}})["calls"], current["calls"]);
    seen.insert(seen.end(), next["calls"].begin(), next["calls"].end());
    current = next;
  }
  EXPECT_EQ(seen, all);
}

TEST_F(ApiTest, TheNewestCallsAreFoundHoweverTheyAreSpread) {
  std::mt19937 random(2);
  std::vector<Call> calls = {{"1", "2", LocalTime(9000, 1, 1, 0, 0, 0), 5}};  // from a wrong clock
  std::multiset<std::string, std::greater<>> times;
  for (uint32_t i = 0; i < 2000; ++i) {
    const auto ago = static_cast<int64_t>(i % 2 == 0 ? 1000 : random() % 10'000'000);
    calls.push_back({std::to_string(random() % 50), "2", LocalTime(2025, 1, 1, 0, 0, 0) - ago, i});
    times.insert(LongTime(calls.back().time));
  }
  WriteCalls(table, calls);
  EXPECT_EQ(Each(Ask(&Api::Overview)["newest"]["calls"], "time"),
            std::vector(times.begin(), std::next(times.begin(), 10)));
}

TEST_F(ApiTest, CallsComeInPagesAndInAnyZone) {
  const Json page = Ask(&Api::Calls, {{"number", kDesk}, {"offset", "1"}, {"limit", "1"}});
  EXPECT_THAT(Each(page["calls"], "time"), ElementsAre("2024-03-05 23:30:00"));
  EXPECT_EQ(page["more"], true);

  const Parameters in_berlin = {
      {"number", kDesk}, {"period", "2024-03-06"}, {"output-timezone", "Europe/Berlin"}};
  EXPECT_EQ(Ask(&Api::Number, in_berlin)["series"]["2024-03-06 00"]["calls"], 1);
  std::string csv;
  Output output([&](std::string_view text) { csv += text; });
  api.CallsAsCsv(in_berlin)(output);
  EXPECT_EQ(csv,
            "number,time,direction,peer,duration\n+493023125001,2024-03-06 00:30:00,in,102,30\n");
}

TEST_F(ApiTest, AnErasedNumberLeavesEveryAnswerBeforeTheNextReport) {
  Report();
  const auto shown = [this] {
    return api.Overview({}) + api.Search({{"q", "desk"}}) + api.Search({{"q", "10"}}) +
           api.Number({{"number", kDesk}}) + api.Calls({{"number", kDesk}});
  };
  EXPECT_THAT(shown(), HasSubstr("Back desk"));
  Purge(table, {.number = "102", .lasting = true});
  EXPECT_TRUE(Eventually([&] { return !shown().contains(R"("102")"); }));
  EXPECT_THAT(shown(), AllOf(HasSubstr("Front desk"), Not(HasSubstr("Back desk"))));

  // Its next subscriber does not inherit the name or the portrait.
  WriteCalls(table, {{"102", "103", LocalTime(9000, 1, 1, 0, 0, 0), 5}});
  EXPECT_TRUE(
      Eventually([&] { return Ask(&Api::Number, {{"number", "102"}})["total"]["calls"] == 1; }));
  const Json answer = Ask(&Api::Number, {{"number", "102"}});
  EXPECT_EQ(answer["name"], "");
  EXPECT_TRUE(answer["portrait"].is_null());
}

TEST_F(ApiTest, WithoutTheTableTheOverviewNamesNobody) {
  Report();
  LiveTable missing({.store = {.location = scratch / "gone"}});
  const Json overview = Json::parse(Api(missing, scratch / "report.db").Overview({}));
  EXPECT_EQ(overview["days"].size(), 3);
  EXPECT_TRUE(overview["top_callers"].is_null());
}

TEST_F(ApiTest, BadRequestsNameTheirCause) {
  const std::vector<std::pair<Parameters, std::string>> requests = {
      {{}, "a number is empty"},
      {{{"number", "+4930*"}}, "without wildcards"},
      {{{"number", "1"}, {"form", "2024"}}, "did you mean from?"},
      {{{"number", "1"}, {"limit", "1001"}}, "up to 1000"},
      {{{"number", "1"}, {"direction", "up"}}, "in or out"},
      {{{"number", "1"}, {"after", "25"}}, "earlier answer"},
      {{{"number", "1"}, {"where", "trunk"}}, "NAME=VALUE"},
      {{{"number", "1"}, {"output-timezone", "Mars"}}, "Mars"}};
  for (const auto& request : requests) {
    EXPECT_THAT([&] { api.Calls(request.first); }, Fails<UsageError>(request.second));
  }
}

}  // namespace
}  // namespace calllog::web
