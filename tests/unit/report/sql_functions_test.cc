#include <fmt/format.h>

#include <random>

#include "report/sqlite/functions.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

class SqlFunctions : public testing::Test {
 protected:
  SqlFunctions() {
    AddExplodePairs(database_);
    AddIsoWeek(database_);
    AddStepsBefore(database_);
  }

  std::string Select(const std::string& sql) {
    std::string rows;
    database_.Query(sql, {}, [&](const sqlite::Statement& row) {
      for (int i = 0; i < row.columns(); ++i) rows += sqlite::ToString(row[i]) + ' ';
      rows.back() = ';';
    });
    return rows;
  }

 private:
  Scratch scratch_;
  Stop stop_;
  sqlite::Database database_ = sqlite::Database::Build(scratch_ / "odd ?#% name", stop_);
};

TEST_F(SqlFunctions, ExplodePairs) {
  EXPECT_EQ(Select("SELECT * FROM explode_pairs('a\0041\003\003b\003c\004\003d\004x\004y')"),
            "a 1;b NULL;c NULL;d x\004y;");
  EXPECT_EQ(Select("SELECT * FROM explode_pairs('a=>1, b=>é', ', ', '=>')"), "a 1;b é;");
  EXPECT_EQ(Select("SELECT * FROM explode_pairs(NULL)"), "");
  EXPECT_EQ(Select("SELECT column1, key FROM (VALUES (1, 'a;b'), (2, ''), (3, 'c')), "
                   "explode_pairs(column2, ';')"),
            "1 a;1 b;3 c;");
  EXPECT_THAT([&] { Select("SELECT * FROM explode_pairs('a', '')"); }, Fails("is empty"));
}

TEST_F(SqlFunctions, IsoWeek) {
  EXPECT_EQ(Select("SELECT iso_week('2018-12-31'), iso_week('2021-01-03 23:59:59'), "
                   "iso_week('2021-02-30'), iso_week(NULL)"),
            "2019-W01 2020-W53 NULL NULL;");
}

TEST_F(SqlFunctions, StepsBeforeIgnoresTheOrderOfRows) {
  std::vector<std::string> rows = {"('a', 0)",     "('a', 31)",   "('b', 61)", "('buy', 61)",
                                   "('zoom', 61)", "('buy', 70)", "(NULL, 40)"};
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::ranges::shuffle(rows, random);
    EXPECT_EQ(Select(fmt::format("SELECT steps_before(column1, column2, 'buy', 30), "
                                 "steps_before(column1, column2, 'none', 30) FROM (VALUES {})",
                                 fmt::join(rows, ","))),
              "2 NULL;");
  }
  EXPECT_EQ(Select("SELECT steps_before(1, 1, 1, 1) WHERE 0"), "NULL;");
  EXPECT_THAT([&] { Select("SELECT steps_before(1, 'noon', 1, 1)"); }, Fails("takes a time"));
}

}  // namespace
}  // namespace calllog
