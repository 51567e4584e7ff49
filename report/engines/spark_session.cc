#include "report/engines/spark_session.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <regex>

#include "base/text.h"

namespace calllog {
namespace {

using Json = SparkJob::Json;
using sqlite::Quoted;

std::string_view TakeStatement(std::string_view& sql) {
  size_t end = sql.find(';');
  while (end != std::string_view::npos &&
         sqlite3_complete(std::string(sql.substr(0, end + 1)).c_str()) == 0) {
    end = sql.find(';', end + 1);
  }
  const std::string_view statement = sql.substr(0, end);
  sql.remove_prefix(std::min(statement.size() + 1, sql.size()));
  return statement;
}

// The columns of a CREATE TABLE that SQLite understands, in Spark's words.
std::string ColumnsOf(const std::string& definition, const std::string& table) {
  constexpr std::array kTypes = {"BIGINT", "DOUBLE", "STRING"};  // by affinity
  auto scratch = sqlite::Database::InMemory();
  scratch.Run(definition);
  std::vector<std::string> columns;
  scratch.Query("SELECT name, type FROM pragma_table_info(?)", {table}, [&](const auto& column) {
    columns.push_back(Quoted(column.text(0)) + ' ' +
                      kTypes.at(static_cast<size_t>(sqlite::AffinityOf(column.text(1)))));
  });
  return fmt::format("{}", fmt::join(columns, ", "));
}

Json ToSpark(const sqlite::Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

}  // namespace

sqlite::Value FromSpark(const Json& value) {
  if (value.is_null()) return nullptr;
  if (value.is_boolean()) return int64_t{value.get<bool>() ? 1 : 0};
  if (value.is_number_integer()) return value.get<int64_t>();
  if (value.is_number()) return value.get<double>();
  return value.get<std::string>();
}

SparkSession::SparkSession(SparkJob& job, const Step& step)
    : job_(job), step_(step), database_(DatabaseOf(step.name)) {
  Ask({{"do", "open"}, {"settings", step.spark_settings}});
}

// Spark allows no hyphen there.
std::string SparkSession::DatabaseOf(std::string step_name) {
  std::ranges::replace(step_name, '-', '_');
  return step_name;
}

Json SparkSession::Ask(Json request, const SparkJob::OnRow& on_row) {
  request["session"] = database_;
  return job_.Ask(std::move(request), on_row);
}

void SparkSession::Run(const std::string& sql) { Ask({{"do", "sql"}, {"sql", sql}}); }

void SparkSession::See(const SparkTables& tables) {
  for (const auto& [name, table] : tables) {
    if (!seen_.insert(name).second) continue;
    Run(fmt::format("CREATE TEMP VIEW {0} AS SELECT * FROM {1}.{0}", Quoted(name),
                    Quoted(table.database)));
  }
}

// A step's own table hides one that it sees.
void SparkSession::Own(const std::string& name, bool temporary, std::string definition) {
  if (seen_.erase(name) > 0) Run("DROP VIEW " + Quoted(name));
  if (!temporary) tables_[name] = {database_, std::move(definition)};
}

void SparkSession::Keep(const std::string& name, SparkTable table, bool will_change) {
  Run(fmt::format("CREATE {0} {1}.{2} AS SELECT * FROM {3}.{2}", will_change ? "TABLE" : "VIEW",
                  Quoted(database_), Quoted(name), Quoted(table.database)));
  if (will_change) table.database = database_;
  Own(name, /*temporary=*/true, "");
  tables_[name] = std::move(table);
}

void SparkSession::Import(const sqlite::Database& database, const std::string& table) {
  constexpr size_t kRowsAtOnce = 100'000;
  std::string definition;
  database.Query("SELECT sql FROM sqlite_schema WHERE name = ?", {table},
                 [&](const auto& row) { definition = row.text(0); });
  Run(fmt::format("CREATE TABLE {}.{} ({})", Quoted(database_), Quoted(table),
                  ColumnsOf(definition, table)));
  Own(Lower(table), /*temporary=*/false, definition);
  sqlite::Statement select = database.Prepare("SELECT * FROM " + Quoted(table));
  for (bool more = select.Step(); more;) {
    Json rows = Json::array();
    for (; more && rows.size() < kRowsAtOnce; more = select.Step()) {
      Json& row = rows.emplace_back();
      for (const sqlite::Value& value : select.row()) row.push_back(ToSpark(value));
    }
    Ask({{"do", "insert"}, {"table", Quoted(table)}, {"rows", std::move(rows)}});
  }
}

sqlite::Values SparkSession::RunSql(const sqlite::Values& parameters) {
  Json named = Json::object();
  for (const auto& [name, value] : parameters) named[name] = ToSpark(value);
  StepResults results(step_);
  std::string_view sql = step_.sql;
  for (SkipComments(sql); !sql.empty(); SkipComments(sql)) {
    const std::string_view statement = TakeStatement(sql);
    try {
      if (!statement.empty()) RunStatement(statement, named, results);
    } catch (const SparkError& error) {
      throw Error("{}: {}", PlaceIn(step_, statement.data(), error.line() - 1), error.what());
    } catch (const Error& error) {
      throw Error("{}: {}", PlaceIn(step_, statement.data()), error.what());
    }
  }
  return results.Captured();
}

void SparkSession::RunStatement(std::string_view sql, const Json& parameters,
                                StepResults& results) {
  static const std::regex kTable(
      R"(CREATE\s+(TEMP\s+|TEMPORARY\s+)?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?["`]?(\w+)["`]?\s*(\(?))",
      std::regex::icase);
  static const std::regex kIndex(R"(CREATE\s+(?:UNIQUE\s+)?INDEX\s[^(]*\sON\s+["`]?(\w+))",
                                 std::regex::icase);
  static const std::regex kDrop(R"(DROP\s+TABLE\s+(?:IF\s+EXISTS\s+)?["`]?(\w+))",
                                std::regex::icase);
  std::string text(sql);
  const std::string head = text.substr(0, 500);
  std::smatch match;
  const auto begins = [&](const std::regex& pattern) {
    return std::regex_search(head, match, pattern, std::regex_constants::match_continuous);
  };

  if (begins(kIndex)) {
    if (const auto table = tables_.find(Lower(match.str(1))); table != tables_.end())
      table->second.indexes += text + "\n;\n";
    return;
  }
  if (begins(kDrop)) tables_.erase(Lower(match.str(1)));
  const bool creates = begins(kTable);
  std::string definition;
  if (creates && match[1].matched)
    text.erase(static_cast<size_t>(match.position(1)), static_cast<size_t>(match.length(1)));
  if (creates && match.length(3) > 0) {
    definition = text;
    text = fmt::format("CREATE TABLE {} ({})", Quoted(match.str(2)),
                       ColumnsOf(definition, match.str(2)));
  }
  const Json reply = Ask({{"do", "sql"},
                          {"sql", text},
                          {"parameters", parameters},
                          {"most_rows", StepResults::kMostRowsShown}},
                         [&](const Json& row) {
                           std::vector<sqlite::Value> values(row.size());
                           std::ranges::transform(row, values.begin(), FromSpark);
                           results.AddRow(std::move(values));
                         });
  if (!reply["columns"].empty()) results.EndResult(reply["columns"]);
  if (creates) Own(Lower(match.str(2)), match[1].matched, definition);
}

}  // namespace calllog
