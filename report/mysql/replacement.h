// Moving many rows between SQLite and MySQL, without a large transaction.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/mysql/mysql.h"
#include "report/sqlite/sqlite.h"

namespace calllog {

// A field of MySQL's result, as text or as NULL.
sqlite::Value FromMysql(std::string_view field);

// Appends the rows of a query in MySQL to a table in SQLite.
void FillFromMysql(Mysql& mysql, const std::string& query, sqlite::Database& database,
                   const std::string& table);

// Sends rows in statements of bounded size.
class RowSender {
 public:
  // `head` is a statement up to VALUES, and `tail` what follows the rows.
  RowSender(Mysql& mysql, std::string head, std::string tail = "")
      : mysql_(mysql), head_(std::move(head)), tail_(std::move(tail)) {}

  // Sends all rows of `select`, under its columns' names, by a statement that begins with `verb`.
  // Returns their number.
  static uint64_t SendAll(sqlite::Statement select, Mysql& mysql, const std::string& verb,
                          std::string tail = "");

  void Add(std::span<const sqlite::Value> row);
  void Flush();

 private:
  Mysql& mysql_;
  const std::string head_;
  const std::string tail_;
  std::string sql_;
};

// New versions of some tables, which are filled under other names and then take the places of the
// old ones in one step. Without that step they are dropped. One may exist for a database at a time.
class Replacement {
 public:
  explicit Replacement(Mysql& mysql);
  ~Replacement();

  // Makes an empty table like this one, and returns its quoted name. Throws Error if a trigger or a
  // foreign key would stay behind with the old table.
  std::string Begin(const std::string& table);
  void Swap();

 private:
  void DropLeftovers();

  Mysql& mysql_;
  std::vector<std::string> renames_;
};

}  // namespace calllog
