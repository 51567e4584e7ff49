#include "report/engines/sqlite_engine.h"
#include "report/report.h"
#include "report/workflow/workflow_run.h"
#include "tests/support/call_table_fixtures.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using testing::ElementsAre;

class SchedulerTest : public testing::Test {
 protected:
  void Run(std::vector<Step> steps, const Stop& stop = Stop()) const {
    for (Step& step : steps) step.sql_file = step.name + ".sql";
    SqliteEngine engine(scratch_ / "steps", "", stop);
    RunWorkflow({.steps = std::move(steps)}, {{"given", int64_t{1}}}, engine, stop);
  }

  bool Ran(const std::string& step) const { return std::filesystem::exists(FileOf(step)); }

  // The first row of a step's table t.
  std::vector<std::string> Result(const std::string& step) const {
    std::vector<std::string> values;
    sqlite::Database::Read(FileOf(step)).Query("SELECT * FROM t LIMIT 1", {}, [&](const auto& row) {
      for (int i = 0; i < row.columns(); ++i) values.emplace_back(row.text(i));
    });
    return values;
  }

  void SetUp() override { MakeFolders(scratch_ / "steps"); }

 private:
  std::string FileOf(const std::string& step) const { return scratch_ / ("steps/" + step); }

  Scratch scratch_;
};

TEST_F(SchedulerTest, AStepWaitsForThoseThatItFollows) {
  Run({{.name = "last", .after = {"a", "b"}, .sql = "CREATE TABLE t AS SELECT * FROM a.t, b.t"},
       {.name = "a", .after = {"first"}, .sql = "CREATE TABLE t AS SELECT n + 1 FROM first.t"},
       {.name = "b", .after = {"first"}, .sql = "CREATE TABLE t AS SELECT n * 2 FROM first.t"},
       {.name = "first", .sql = "CREATE TABLE t AS SELECT 10 AS n"}});
  EXPECT_THAT(Result("last"), ElementsAre("11", "20"));
}

TEST_F(SchedulerTest, CapturedValuesReachAllFollowersAndBeatTheirSettings) {
  Run({{.name = "first", .sql = "SELECT :given + 1 AS found", .capture = true},
       {.name = "second", .after = {"first"}},
       {.name = "last",
        .after = {"second"},
        .sql = "CREATE TABLE t AS SELECT :found, :own",
        .parameters = {{"found", "setting"}, {"own", "setting"}}}});
  EXPECT_THAT(Result("last"), ElementsAre("2", "setting"));
}

TEST_F(SchedulerTest, CapturedValuesDoNotReachAStepBeside) {
  EXPECT_THAT(
      [this] {
        Run({{.name = "a", .sql = "SELECT 1 AS found", .capture = true},
             {.name = "beside", .sql = "SELECT :found"}});
      },
      Fails("beside.sql:1: the parameter :found"));
}

TEST_F(SchedulerTest, AFailureRunsItsHandlerAndStopsOnlyItsFollowers) {
  EXPECT_THAT(
      [this] {
        Run({{.name = "broken", .on_error = "handler", .sql = "SELECT 1;\nSELECT nothing_such"},
             {.name = "handler",
              .handles_errors = true,
              .sql = "CREATE TABLE t AS SELECT :failed_step"},
             {.name = "beside", .on_error = "unused"},
             {.name = "unused", .handles_errors = true},
             {.name = "last", .after = {"broken", "beside"}}});
      },
      Fails("step broken failed: broken.sql:2: no such column"));
  EXPECT_THAT(Result("handler"), ElementsAre("broken"));
  EXPECT_TRUE(Ran("beside"));
  EXPECT_FALSE(Ran("unused"));
  EXPECT_FALSE(Ran("last"));
}

TEST_F(SchedulerTest, AStopEndsStepsThatRunAtOnce) {
  const std::string endless =
      "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i FROM n) SELECT max(i) FROM n";
  Stop stop;
  const std::jthread stopper([&] {
    EXPECT_TRUE(Eventually([&] { return Ran("a") && Ran("b"); }));
    stop.Request();
  });
  EXPECT_THROW(Run({{.name = "a", .sql = endless},
                    {.name = "b", .sql = endless},
                    {.name = "last", .after = {"a", "b"}}},
                   stop),
               Interrupted);
  EXPECT_FALSE(Ran("last"));
}

class ReplacingTest : public testing::Test {
 protected:
  // An empty name is the built-in workflow.
  void Make(const std::string& name, bool replace_any = false) {
    const std::string workflow = name.empty() ? "" : scratch_.Write(name, "[[step]]\nname = 'a'");
    MakeReport(table_, {.out = out, .replace_any = replace_any, .workflow = workflow}, Stop());
  }

  void TurnIntoVersion1() const {
    const Stop stop;
    sqlite::Database::Build(out, stop).Run(
        "PRAGMA user_version = 1; ALTER TABLE report_info DROP workflow");
  }

  void ExpectRefusal(const std::string& name, const std::string& why) {
    const std::string before = ReadFile(out);
    EXPECT_THAT([&] { Make(name); }, Fails<UsageError>(why));
    EXPECT_EQ(ReadFile(out), before);
  }

 private:
  Scratch scratch_;
  Retrier retrier_{Millis(5000)};
  CallTable table_{MakeEmbeddedTableSettings(scratch_), CallTable::Purpose::kWrite, retrier_};

 protected:
  const std::string out = scratch_ / "report.db";
};

TEST_F(ReplacingTest, OnlyTheSameWorkflowReplacesAReportUnasked) {
  Make("");
  Make("");
  ExpectRefusal("mine.toml", "another workflow (built-in)");
  Make("mine.toml", /*replace_any=*/true);
  Make("./mine.toml");
  ExpectRefusal("", "mine.toml)");
  ExpectRefusal("other.toml", "mine.toml)");
}

TEST_F(ReplacingTest, AReportOfVersion1IsKnownByItsTables) {
  Make("");
  TurnIntoVersion1();
  ExpectRefusal("mine.toml", "another workflow (built-in)");
  Make("");
  Make("mine.toml", /*replace_any=*/true);
  TurnIntoVersion1();
  ExpectRefusal("", "does not say which workflow");
}

TEST_F(ReplacingTest, AFileThatIsNoReportStays) {
  File(out, O_WRONLY | O_CREAT).Write("1,2,2024-03-05 10:00:00,5\n");
  ExpectRefusal("", "cannot read the report");
}

}  // namespace
}  // namespace calllog
