#include "report/mysql/replacement.h"

#include <fmt/format.h>

#include "base/log.h"
#include "report/sqlite/table_filler.h"

namespace calllog {

using sqlite::Quoted;

sqlite::Value FromMysql(std::string_view field) {
  return field.data() == nullptr ? sqlite::Value() : std::string(field);
}

void FillFromMysql(Mysql& mysql, const std::string& query, sqlite::Database& database,
                   const std::string& table) {
  TableFiller filler(database, table);
  mysql.Run(query, [&](auto row) {
    for (const std::string_view field : row) filler.Add(FromMysql(field));
  });
  filler.Finish();
}

uint64_t RowSender::SendAll(sqlite::Statement select, Mysql& mysql, const std::string& verb,
                            std::string tail) {
  std::vector<std::string> columns = select.names();
  for (std::string& column : columns) column = Quoted(column);
  RowSender sender(mysql, fmt::format("{} ({})", verb, fmt::join(columns, ", ")), std::move(tail));
  uint64_t count = 0;
  for (; select.Step(); ++count) sender.Add(select.row());
  sender.Flush();
  return count;
}

void RowSender::Add(std::span<const sqlite::Value> row) {
  constexpr size_t kStatementBytes = size_t{512} << 10;  // old servers take packets of 1 MiB
  sql_ += sql_.empty() ? head_ + " VALUES " : ",";
  for (const sqlite::Value& value : row) {
    sql_ += &value == row.data() ? '(' : ',';
    if (const auto* text = std::get_if<std::string>(&value)) {
      mysql_.AppendText(*text, sql_);
    } else {
      sql_ += sqlite::ToString(value);
    }
  }
  sql_ += ')';
  if (sql_.size() >= kStatementBytes) Flush();
}

void RowSender::Flush() {
  if (!sql_.empty()) mysql_.Run(sql_.append(tail_));
  sql_.clear();
}

// The lock ends with the connection.
Replacement::Replacement(Mysql& mysql) : mysql_(mysql) {
  mysql.Run("SELECT GET_LOCK(LEFT(CONCAT('calllog ', DATABASE()), 64), 600)", [&](auto row) {
    if (row[0] != "1")
      throw Error("another calllog has been publishing to {} for ten minutes", mysql.name());
  });
  DropLeftovers();
}

Replacement::~Replacement() {
  try {
    mysql_.Run("ROLLBACK");  // or else the next statement would commit what has failed
    DropLeftovers();
  } catch (const Error& error) {
    log::Debug("the next report will drop the working tables: {}", error.what());
  }
}

void Replacement::DropLeftovers() {
  std::vector<std::string> tables;
  mysql_.Run(
      "SELECT table_name FROM information_schema.tables "
      "WHERE table_schema = DATABASE() AND table_name REGEXP '^calllog_(new|old)_[0-9]+$'",
      [&](auto row) { tables.push_back(Quoted(row[0])); });
  if (!tables.empty()) mysql_.Run(fmt::format("DROP TABLE {}", fmt::join(tables, ", ")));
}

std::string Replacement::Begin(const std::string& table) {
  mysql_.Run(fmt::format(R"(
      SELECT trigger_name FROM information_schema.triggers
      WHERE event_object_schema = DATABASE() AND event_object_table = {0}
      UNION ALL
      SELECT constraint_name FROM information_schema.referential_constraints
      WHERE constraint_schema = DATABASE() AND {0} IN (table_name, referenced_table_name))",
                         mysql_.Literal(table)),
             [&](auto row) {
               throw Error(
                   "{} is replaced as a whole, so it cannot keep the trigger or foreign key {}; "
                   "drop that first",
                   table, row[0]);
             });
  const size_t number = renames_.size();
  std::string fresh = fmt::format("calllog_new_{}", number);
  mysql_.Run(fmt::format("CREATE TABLE {} LIKE {}", fresh, Quoted(table)));
  renames_.push_back(
      fmt::format("{0} TO calllog_old_{1}, {2} TO {0}", Quoted(table), number, fresh));
  return fresh;
}

void Replacement::Swap() {
  if (!renames_.empty()) mysql_.Run(fmt::format("RENAME TABLE {}", fmt::join(renames_, ", ")));
}

}  // namespace calllog
