#include "report/mysql/publish.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "report/mysql/monthly_changes.h"
#include "report/mysql/mysql_schema.h"
#include "report/mysql/replacement.h"

namespace calllog {
namespace {

using sqlite::Quoted;

constexpr uint64_t kRowsInATransaction = 300'000;  // at most about 60 MB of binary log

// A table whose rows others refer to by id.
struct Dimension {
  std::string_view table;
  std::string_view key;
  std::string_view definition;  // of its copy in SQLite
};

constexpr std::array<Dimension, 2> kDimensions = {
    {{"tb_contacts", "telephone", "telephone TEXT"},
     {"tb_dimension_date", "year, month, day", "year INTEGER, month INTEGER, day INTEGER"}}};

// Makes temp.<table>_ids, which gives each of our ids the lowest that MySQL has for the same key,
// or else a new one. Also makes temp.<table>_all, with the keys of all ids, old and new.
void MatchIds(const Dimension& dimension, sqlite::Database& report, Mysql& mysql) {
  const auto sql = [&](std::string_view text) {
    return fmt::format(fmt::runtime(text), fmt::arg("table", dimension.table),
                       fmt::arg("key", dimension.key), fmt::arg("columns", dimension.definition));
  };
  report.Run(sql("CREATE TEMP TABLE published (id INTEGER PRIMARY KEY, {columns})"));
  FillFromMysql(mysql, sql("SELECT id, {key} FROM {table}"), report, "published");
  report.Run(sql(R"(
      CREATE INDEX published_by_key ON published ({key});
      CREATE TEMP TABLE {table}_ids (ours INTEGER PRIMARY KEY, theirs INTEGER, is_new INTEGER);
      INSERT INTO {table}_ids
      SELECT own.id, min(published.id), published.id IS NULL
      FROM {table} AS own LEFT JOIN published USING ({key}) GROUP BY own.id;
      REPLACE INTO {table}_ids
      SELECT ours, (SELECT ifnull(max(id), 0) FROM published) + row_number() OVER (ORDER BY ours), 1
      FROM {table}_ids WHERE is_new;
      INSERT INTO published SELECT theirs, {key} FROM {table} JOIN {table}_ids ON ours = id WHERE is_new;
      DROP INDEX published_by_key;
      ALTER TABLE published RENAME TO {table}_all)"));
}

// The rows to send for a table, with its columns' names.
std::string RowsOf(const std::string& table) {
  if (table == "tb_contacts") {
    return R"(
        SELECT theirs AS id, telephone, name FROM tb_contacts JOIN tb_contacts_ids ON ours = id WHERE is_new)";
  }
  if (table == "tb_dimension_date") {
    return R"(
        SELECT theirs AS id, year, month, day
        FROM tb_dimension_date JOIN tb_dimension_date_ids ON ours = id WHERE is_new)";
  }
  if (table == "tb_call") {
    return R"(
        SELECT d.theirs || '_' || c.theirs AS id_date_contact, d.theirs AS id_date_dimension,
               c.theirs AS id_contact, call_sum, call_duration_sum
        FROM tb_call CROSS JOIN tb_contacts_ids AS c ON c.ours = id_contact
        CROSS JOIN tb_dimension_date_ids AS d ON d.ours = id_date_dimension)";
  }
  if (table == "tb_intimacy") {
    return R"(
        SELECT id, intimacy_rank, a.theirs AS id_contact1, b.theirs AS id_contact2, call_count,
               call_duration_count
        FROM tb_intimacy CROSS JOIN tb_contacts_ids AS a ON a.ours = id_contact1
        CROSS JOIN tb_contacts_ids AS b ON b.ours = id_contact2)";
  }
  return "SELECT * FROM " + Quoted(table);
}

bool Has(const std::vector<std::string>& tables, std::string_view table) {
  return std::ranges::contains(tables, table);
}

bool IsDimension(const std::string& table) {
  return std::ranges::contains(kDimensions, table, &Dimension::table);
}

// They are added to in place, since other programs may refer to their rows.
uint64_t ExtendDimensions(const sqlite::Database& report, const std::vector<std::string>& tables,
                          Mysql& mysql) {
  uint64_t rows = 0;
  for (const std::string& table : tables) {
    if (IsDimension(table))
      rows += RowSender::SendAll(report.Prepare(RowsOf(table)), mysql, "INSERT INTO " + table);
  }
  if (Has(tables, "tb_contacts")) {
    RowSender::SendAll(report.Prepare(R"(
        SELECT theirs AS id, telephone, name FROM tb_contacts JOIN tb_contacts_ids ON ours = id
        WHERE NOT is_new AND name <> '')"),
                       mysql, "INSERT INTO tb_contacts",
                       " ON DUPLICATE KEY UPDATE name = IF(name <> '', name, VALUES(name))");
  }
  return rows;
}

uint64_t PublishAll(const sqlite::Database& report, const std::vector<std::string>& tables,
                    Replacement& replacement, Mysql& mysql) {
  uint64_t rows = 0;
  for (const std::string& table : tables) {
    if (IsDimension(table)) continue;
    rows += RowSender::SendAll(report.Prepare(RowsOf(table)), mysql,
                               "INSERT INTO " + replacement.Begin(table));
  }
  rows += ExtendDimensions(report, tables, mysql);
  replacement.Swap();
  return rows;
}

void CopyRows(const std::string& table, const std::string& target, const MysqlSettings& settings,
              Mysql& mysql) {
  RowSender sender(mysql, "INSERT INTO " + target);
  std::vector<sqlite::Value> values;
  Mysql(settings).Run("SELECT * FROM " + Quoted(table), [&](auto row) {
    values.resize(row.size());
    std::ranges::transform(row, values.begin(), FromMysql);
    sender.Add(values);
  });
  sender.Flush();
}

// A day's changes usually fit into one transaction. More are made in copies of the tables.
uint64_t PublishMonths(sqlite::Database& report, const std::vector<std::string>& tables,
                       const Period& period, const MysqlSettings& settings,
                       Replacement& replacement, Mysql& mysql) {
  if (Has(tables, "tb_call")) {
    report.Run(
        "CREATE TEMP VIEW date_ids AS SELECT * FROM tb_dimension_date_all;"
        "CREATE TEMP VIEW tb_call_rows AS " +
        RowsOf("tb_call"));
  }
  std::vector<MonthlyChanges> changes;
  uint64_t rows = 0;
  for (const std::string& table : tables) {
    if (MonthlyChanges::Covers(table))
      rows += changes.emplace_back(report, table, period, mysql).size();
  }
  const uint64_t new_ids = ExtendDimensions(report, tables, mysql);
  if (rows <= kRowsInATransaction) {
    mysql.Run("START TRANSACTION");
    for (const MonthlyChanges& each : changes) each.Apply(each.table(), mysql);
    mysql.Run("COMMIT");
    return rows + new_ids;
  }
  for (const MonthlyChanges& each : changes) {
    const std::string copy = replacement.Begin(each.table());
    CopyRows(each.table(), copy, settings, mysql);
    each.Apply(copy, mysql);
  }
  replacement.Swap();
  return rows + new_ids;
}

// An erased number that is in the report has a new subscriber, who must not get the old one's name.
// Any other is deleted, and first its rows in the tables that were not replaced.
void ForgetContacts(const NumberFilter& erased, const sqlite::Database& report,
                    const std::vector<std::string>& not_replaced, Mysql& mysql) {
  std::map<std::string, std::string> numbers;  // by id
  mysql.Run("SELECT id, telephone FROM tb_contacts", [&](auto row) {
    if (erased(std::string(row[1]))) numbers.emplace(row[0], row[1]);
  });
  for (const auto& contact : numbers) {
    const auto& [id, number] = contact;
    std::optional<std::string> name;
    report.Query("SELECT name FROM tb_contacts WHERE telephone = ?", {number},
                 [&](const auto& row) { name = row.text(0); });
    if (name) {
      mysql.Run(
          fmt::format("UPDATE tb_contacts SET name = {} WHERE id = {}", mysql.Literal(*name), id));
      continue;
    }
    for (const std::string& table : not_replaced) {
      for (const std::string& column : report.Prepare("SELECT * FROM " + Quoted(table)).names()) {
        if (IsDimension(table) || (column != "telephone" && !column.starts_with("id_contact")))
          continue;
        mysql.Run(fmt::format("DELETE FROM {} WHERE {} = {}", Quoted(table), Quoted(column),
                              column == "telephone" ? mysql.Literal(number) : id));
      }
    }
    mysql.Run("DELETE FROM tb_contacts WHERE id = " + id);
  }
}

}  // namespace

void CheckPublishable(const std::vector<std::string>& tables, const Period& period) {
  if (period == Period()) return;
  const cctz::civil_month first(period.from);
  const cctz::civil_month last(period.to);
  if (period != Period{first, LocalTime(last + 1) - 1}) {
    throw UsageError(
        "with --mysql, --from and --to must name whole months, such as --from {:.7} --to {:.7}; "
        "otherwise partial totals would replace whole ones",
        LongTime(period.from), LongTime(period.to));
  }
  if (std::ranges::none_of(tables, MonthlyChanges::Covers)) {
    throw UsageError(
        "with --from or --to, --mysql updates only tb_call and portrait_month, and this workflow "
        "publishes neither");
  }
}

void Publish(sqlite::Database& report, const std::vector<std::string>& tables, const Period& period,
             const MysqlSettings& settings, const NumberFilter& erased) {
  const auto start = Clock::now();
  for (const std::string& table : tables) {
    if (!report.HasTable(table)) throw Error("the report has no table {} to publish", table);
    for (const Dimension& dimension : kDimensions) {
      if (!RowsOf(table).contains(fmt::format("{}_ids", dimension.table))) continue;
      if (Has(tables, dimension.table)) continue;
      throw Error("{} holds the ids of {}, so publish that too", table, dimension.table);
    }
  }
  Mysql mysql(settings);
  Replacement replacement(mysql);
  for (const std::string& table : tables) PrepareTable(report, table, mysql);
  for (const Dimension& dimension : kDimensions) {
    if (Has(tables, dimension.table)) MatchIds(dimension, report, mysql);
  }
  const bool whole = period == Period();
  const uint64_t rows = whole ? PublishAll(report, tables, replacement, mysql)
                              : PublishMonths(report, tables, period, settings, replacement, mysql);
  if (Has(tables, "tb_contacts"))
    ForgetContacts(erased, report, whole ? std::vector<std::string>() : tables, mysql);
  log::Info("published {} to {}: {:.1f} s", Counted(rows, "row"), mysql.name(),
            Seconds(Clock::now() - start));
}

}  // namespace calllog
