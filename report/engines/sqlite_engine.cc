#include "report/engines/sqlite_engine.h"

#include <fmt/format.h>

#include <new>

#include "report/sqlite/csv_table.h"
#include "report/sqlite/functions.h"
#include "report/workflow/step_results.h"

namespace calllog {
namespace {

using sqlite::Quoted;

// With the very same definition, SQLite copies records without decoding them.
void Keep(sqlite::Database& database, const std::string& table, const Step& step) {
  std::vector<std::string> holders;
  database.Query(
      "SELECT schema FROM pragma_table_list WHERE name = ? AND type = 'table' AND schema <> 'main'",
      {table}, [&](const auto& row) { holders.emplace_back(row.text(0)); });
  CheckOneHolder(step, table, holders.size());
  const std::string from = Quoted(holders.front());
  std::string definitions;
  database.Query("SELECT sql FROM " + from +
                     ".sqlite_schema WHERE tbl_name = ? AND sql NOT NULL ORDER BY rowid",
                 {table}, [&](const auto& row) { definitions.append(row.text(0)).append(";\n"); });
  database.Run(definitions +
               fmt::format("INSERT INTO main.{0} SELECT * FROM {1}.{0}", Quoted(table), from));
}

// Other files and the engine's settings are the workflow's business.
int Authorize(void* /*data*/, int action, const char* /*first*/, const char* /*second*/,
              const char* /*database*/, const char* /*trigger*/) {
  const bool refused = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                       action == SQLITE_PRAGMA || action == SQLITE_TRANSACTION ||
                       action == SQLITE_SAVEPOINT;
  return refused ? SQLITE_DENY : SQLITE_OK;
}

void BindByName(sqlite::Statement& statement, const sqlite::Values& parameters) {
  for (int i = 0; i < sqlite3_bind_parameter_count(statement.handle()); ++i) {
    const char* name = sqlite3_bind_parameter_name(statement.handle(), i + 1);
    const auto value = name == nullptr ? parameters.end() : parameters.find(name + 1);
    if (value == parameters.end()) {
      throw Error("the parameter {} is neither a setting nor captured by an earlier step",
                  name == nullptr ? "?" : name);
    }
    statement.Bind(i, value->second);
  }
}

void RunStatement(sqlite::Statement& statement, StepResults& results) {
  while (statement.Step()) results.AddRow(statement.row());
  if (statement.columns() > 0) results.EndResult(statement.names());
}

sqlite::Values RunSql(sqlite::Database& database, const Step& step,
                      const sqlite::Values& parameters) {
  StepResults results(step);
  std::string_view sql = step.sql;
  for (SkipComments(sql); !sql.empty(); SkipComments(sql)) {
    const char* const start = sql.data();
    try {
      sqlite::Statement statement(database.handle(), sql);
      if (statement.empty()) continue;
      BindByName(statement, parameters);
      RunStatement(statement, results);
    } catch (const sqlite::SqlError& error) {
      const bool refused = sqlite3_errcode(database.handle()) == SQLITE_AUTH;
      throw Error("{}: {}", PlaceIn(step, start + error.offset()),
                  refused ? "a step's SQL has no ATTACH, PRAGMA or transactions" : error.what());
    } catch (const Error& error) {
      throw Error("{}: {}", PlaceIn(step, start), error.what());
    } catch (const std::bad_alloc&) {
      throw Error("{}: out of memory", PlaceIn(step, start));
    }
  }
  return results.Captured();
}

}  // namespace

void SqliteEngine::Load(const ReportInput& input) {
  loaded_ = calllog::Load(input, folder_, stop_);
}

sqlite::Values SqliteEngine::Run(const Step& step, const std::vector<std::string>& after,
                                 const sqlite::Values& parameters) {
  std::filesystem::remove(folder_ / step.name);  // an on_error step can run more than once
  auto database = sqlite::Database::Build(folder_ / step.name, stop_);
  Attachments files = loaded_;
  for (const std::string& name : after) files[name] = folder_ / name;
  for (const auto& [name, path] : files) database.Attach(path, name);
  for (const auto& [name, value] : step.pragmas) {
    database.Run(fmt::format("PRAGMA {} = {}", name, sqlite::ToString(value)));
  }
  AddExplodePairs(database);
  AddIsoWeek(database);
  AddStepsBefore(database);

  database.Run("BEGIN");
  for (const auto& [table, path] : step.csv_tables) {
    LoadCsvTable(path, encoding_, table, database, stop_);
  }
  for (const std::string& table : step.keep) Keep(database, table, step);
  sqlite3_set_authorizer(database.handle(), Authorize, nullptr);
  sqlite::Values captured = RunSql(database, step, parameters);
  sqlite3_set_authorizer(database.handle(), nullptr, nullptr);
  database.Run("COMMIT");
  return captured;
}

}  // namespace calllog
