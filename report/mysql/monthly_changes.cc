#include "report/mysql/monthly_changes.h"

#include <fmt/format.h>

#include "report/mysql/replacement.h"

namespace calllog {
namespace {

// The SQL for one table. It makes the tables `before` and `after`, for the rows that may change.
struct Recipe {
  const char* key;
  const char* before;
  const char* fetch;  // from MySQL, into `before`
  const char* after;
};

constexpr Recipe kTotals = {
    "id_date_contact, id_date_dimension, id_contact",
    R"(CREATE TEMP TABLE before (id_date_contact TEXT, id_date_dimension INTEGER, id_contact INTEGER,
                                 call_sum INTEGER, call_duration_sum INTEGER))",
    R"(SELECT id_date_contact, id_date_dimension, id_contact, call_sum, call_duration_sum
       FROM tb_call JOIN tb_dimension_date AS d ON d.id = id_date_dimension
       WHERE d.year BETWEEN {first} DIV 100 AND {last} DIV 100
         AND (d.day = -1 OR d.year * 100 + d.month BETWEEN {first} AND {last}))",
    // A year is the sum of its months, old and new.
    R"(CREATE TEMP TABLE after AS
       SELECT r.* FROM tb_call_rows AS r JOIN date_ids AS d ON d.id = id_date_dimension WHERE d.month <> -1
       UNION ALL
       SELECT b.* FROM before AS b JOIN date_ids AS d ON d.id = id_date_dimension
       WHERE d.month <> -1 AND d.year * 100 + d.month NOT BETWEEN {first} AND {last};
       INSERT INTO after
       SELECT y.id || '_' || id_contact, y.id, id_contact, sum(call_sum), sum(call_duration_sum)
       FROM after JOIN date_ids AS d ON d.id = id_date_dimension AND d.day = -1
       JOIN (SELECT year, min(id) AS id FROM date_ids WHERE month = -1 GROUP BY year) AS y USING (year)
       GROUP BY y.id, id_contact)"};

constexpr Recipe kPortraits = {"telephone, period",
                               "CREATE TEMP TABLE before AS SELECT * FROM portrait_month LIMIT 0",
                               "SELECT {columns} FROM portrait_month WHERE REPLACE(period, '-', "
                               "'') BETWEEN '{first}' AND '{last}'",
                               "CREATE TEMP TABLE after AS SELECT * FROM portrait_month"};

int64_t MonthOf(LocalTime time) { return time.year() * 100 + time.month(); }

}  // namespace

MonthlyChanges::MonthlyChanges(sqlite::Database& report, std::string table, const Period& period,
                               Mysql& mysql)
    : report_(report), table_(std::move(table)) {
  const Recipe& recipe = table_ == "tb_call" ? kTotals : kPortraits;
  report.Run(recipe.before);
  std::vector<std::string> columns = report.Prepare("SELECT * FROM before").names();
  for (std::string& column : columns) column = sqlite::Quoted(column);
  const auto sql = [&](std::string_view text) {
    return fmt::format(fmt::runtime(text), fmt::arg("first", MonthOf(period.from)),
                       fmt::arg("last", MonthOf(period.to)), fmt::arg("table", table_),
                       fmt::arg("key", recipe.key),
                       fmt::arg("columns", fmt::to_string(fmt::join(columns, ", "))));
  };
  FillFromMysql(mysql, sql(recipe.fetch), report, "before");
  report.Run(sql(recipe.after));
  report.Run(sql(R"(
      CREATE TEMP TABLE {table}_changed AS SELECT * FROM after EXCEPT SELECT * FROM before;
      CREATE TEMP TABLE {table}_gone AS SELECT {key} FROM before EXCEPT SELECT {key} FROM after;
      DROP TABLE before;
      DROP TABLE after)"));
}

uint64_t MonthlyChanges::size() const {
  uint64_t rows = 0;
  report_.Query(
      fmt::format("SELECT (SELECT count(*) FROM {0}_changed) + (SELECT count(*) FROM {0}_gone)",
                  table_),
      {}, [&](const auto& row) { rows = static_cast<uint64_t>(row.integer(0)); });
  return rows;
}

void MonthlyChanges::Apply(const std::string& target, Mysql& mysql) const {
  report_.Query(fmt::format("SELECT * FROM {}_gone", table_), {},
                [&](const sqlite::Statement& key) {
                  std::string sql = "DELETE FROM " + target;
                  for (int i = 0; i < key.columns(); ++i) {
                    sql += fmt::format(" {} {} = {}", i == 0 ? "WHERE" : "AND", key.name(i),
                                       mysql.Literal(key.text(i)));
                  }
                  mysql.Run(sql);
                });
  RowSender::SendAll(report_.Prepare(fmt::format("SELECT * FROM {}_changed", table_)), mysql,
                     "REPLACE INTO " + target);
}

}  // namespace calllog
