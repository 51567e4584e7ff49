#include "report/mysql/mysql_schema.h"

#include <fmt/format.h>

#include <map>

#include "base/log.h"

namespace calllog {
namespace {

using sqlite::Quoted;

// As the Java pipeline has them, so that its programs can go on using them.
const std::map<std::string, std::string>& JavaTables() {
  static const std::map<std::string, std::string> kTables = {
      {"tb_contacts",
       "id INT AUTO_INCREMENT PRIMARY KEY, telephone VARCHAR(255) NOT NULL, "
       "name VARCHAR(255) NOT NULL, KEY (telephone(64))"},
      {"tb_dimension_date",
       "id INT AUTO_INCREMENT PRIMARY KEY, year INT NOT NULL, month INT NOT NULL, "
       "day INT NOT NULL"},
      // Rows arrive by contact, so in this order they are appended.
      {"tb_call",
       "id_date_contact VARCHAR(255) NOT NULL, id_date_dimension INT NOT NULL, "
       "id_contact INT NOT NULL, call_sum BIGINT NOT NULL, call_duration_sum BIGINT NOT NULL, "
       "PRIMARY KEY (id_contact, id_date_dimension)"},
      {"tb_intimacy",
       "id INT AUTO_INCREMENT PRIMARY KEY, intimacy_rank INT NOT NULL, id_contact1 INT NOT NULL, "
       "id_contact2 INT NOT NULL, call_count BIGINT NOT NULL, call_duration_count BIGINT NOT NULL, "
       "KEY (id_contact1)"}};
  return kTables;
}

// Managed servers demand a key of every table. Newer ones can hide this one from SELECT *.
constexpr const char* kOwnKey =
    "calllog_row BIGINT NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */ /*M!100303 INVISIBLE */ "
    "PRIMARY KEY";

std::string_view MysqlType(std::string_view declared, bool in_key) {
  switch (sqlite::AffinityOf(declared)) {
    case sqlite::Affinity::kInteger: return "BIGINT";
    case sqlite::Affinity::kReal: return "DOUBLE";
    default: return in_key ? "VARCHAR(191)" : "TEXT";  // the longest key of old servers
  }
}

// One that tells "sip" from "sip ", if the server has one.
std::string ExactCollation(Mysql& mysql) {
  std::string collation = "utf8mb4_bin";
  mysql.Run("SHOW COLLATION WHERE `Collation` IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin')",
            [&](auto row) { collation = row[0]; });
  return collation;
}

std::string Definition(const sqlite::Database& report, const std::string& table) {
  if (JavaTables().contains(table)) return JavaTables().at(table);
  std::vector<std::string> parts;
  std::map<int64_t, std::string> key;
  report.Query("SELECT name, type, pk FROM pragma_table_info(?)", {table}, [&](const auto& column) {
    const std::string name = Quoted(column.text(0));
    const int64_t place_in_key = column.integer(2);
    if (place_in_key > 0) key[place_in_key] = name;
    parts.push_back(fmt::format("{} {}", name, MysqlType(column.text(1), place_in_key > 0)));
  });
  std::string key_columns;
  for (const auto& [place, name] : key) key_columns += (place > 1 ? ", " : "") + name;
  parts.push_back(key.empty() ? kOwnKey : "PRIMARY KEY (" + key_columns + ')');
  return fmt::format("{}", fmt::join(parts, ", "));
}

constexpr const char* kNeededChanges = R"(
    SELECT 'ENGINE = InnoDB' FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = {0} AND engine <> 'InnoDB'
    UNION ALL
    SELECT 'CONVERT TO CHARACTER SET utf8mb4 COLLATE {1}' FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_name = {0}
      AND table_collation = 'utf8mb4_bin' AND table_collation <> '{1}'
    UNION ALL
    SELECT 'ADD {2}' FROM DUAL WHERE NOT EXISTS (
      SELECT 1 FROM information_schema.statistics
      WHERE table_schema = DATABASE() AND table_name = {0} AND index_name = 'PRIMARY')
    UNION ALL
    SELECT CONCAT('MODIFY ', column_name, ' ',
                  IF(character_set_name IS NULL, 'BIGINT', 'VARCHAR(255) CHARACTER SET utf8mb4'),
                  IF(is_nullable = 'NO', ' NOT NULL', ''))
    FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = {0} AND (
      (column_name IN ('call_sum', 'call_duration_sum', 'call_count', 'call_duration_count')
       AND data_type IN ('int', 'mediumint', 'smallint'))
      OR (table_name = 'tb_contacts' AND column_name IN ('telephone', 'name')
          AND (character_set_name <> 'utf8mb4' OR character_maximum_length < 255))))";

}  // namespace

void PrepareTable(const sqlite::Database& report, const std::string& table, Mysql& mysql) {
  const std::string collation = ExactCollation(mysql);
  mysql.Run(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = InnoDB CHARACTER SET utf8mb4 "
                  "COLLATE {}",
                  Quoted(table), Definition(report, table), collation));
  std::vector<std::string> changes;
  mysql.Run(fmt::format(kNeededChanges, mysql.Literal(table), collation, kOwnKey),
            [&](auto row) { changes.emplace_back(row[0]); });
  if (changes.empty()) return;
  const std::string alter =
      fmt::format("ALTER TABLE {} {}", Quoted(table), fmt::join(changes, ", "));
  log::Info("{}", alter);
  mysql.Run(alter);
}

}  // namespace calllog
