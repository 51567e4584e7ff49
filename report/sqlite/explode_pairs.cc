// A table function is a virtual table whose hidden columns are the arguments.
#include <array>

#include "report/sqlite/functions.h"

namespace calllog {
namespace {

enum Column { kKey, kValue, kText, kPairSeparator, kValueSeparator };

constexpr int kArguments = 3;

struct Cursor : sqlite3_vtab_cursor {
  const std::string& argument(int column) const {
    return arguments.at(static_cast<size_t>(column - kText));
  }

  std::array<std::string, kArguments> arguments;
  std::string_view rest;
  std::string_view pair;  // empty at the end
  sqlite3_int64 row = 0;
};

Cursor& Own(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

int Connect(sqlite3* database, void* /*data*/, int /*count*/, const char* const* /*arguments*/,
            sqlite3_vtab** table, char** /*error*/) {
  const int result = sqlite3_declare_vtab(
      database,
      "CREATE TABLE x(key TEXT, value TEXT, pairs_text HIDDEN, pair_separator HIDDEN, "
      "value_separator HIDDEN)");
  if (result == SQLITE_OK) *table = new sqlite3_vtab();
  return result;
}

// Asks for the arguments in their order, and refuses plans in which one is not known yet.
int Plan(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) {
  plan->estimatedCost = 10;
  plan->estimatedRows = 10;
  for (int column = kText; column <= kValueSeparator; ++column) {
    int given = -1;
    for (int i = 0; i < plan->nConstraint; ++i) {
      const auto& constraint = plan->aConstraint[i];
      if (constraint.iColumn != column || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      if (constraint.usable == 0) return SQLITE_CONSTRAINT;
      given = i;
    }
    if (given < 0) break;
    plan->aConstraintUsage[given] = {.argvIndex = column - kText + 1, .omit = 1};
  }
  return SQLITE_OK;
}

int Next(sqlite3_vtab_cursor* base) {
  Cursor& cursor = Own(base);
  const std::string& separator = cursor.argument(kPairSeparator);
  for (cursor.pair = {}; cursor.pair.empty() && !cursor.rest.empty();) {
    cursor.pair = cursor.rest.substr(0, cursor.rest.find(separator));
    cursor.rest.remove_prefix(std::min(cursor.pair.size() + separator.size(), cursor.rest.size()));
  }
  ++cursor.row;
  return SQLITE_OK;
}

int Start(sqlite3_vtab_cursor* base, int /*plan*/, const char* /*name*/, int count,
          sqlite3_value** arguments) {
  Cursor& cursor = Own(base);
  cursor.arguments = {"", "\x03", "\x04"};
  for (int i = 0; i < count; ++i) {
    cursor.arguments.at(static_cast<size_t>(i)) = TextOf(arguments[i]);
  }
  if (cursor.argument(kPairSeparator).empty() || cursor.argument(kValueSeparator).empty()) {
    base->pVtab->zErrMsg = sqlite3_mprintf("a separator of explode_pairs is empty");
    return SQLITE_ERROR;
  }
  cursor.rest = cursor.argument(kText);
  cursor.row = 0;
  return Next(base);
}

int Read(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  const Cursor& cursor = Own(base);
  const std::string& separator = cursor.argument(kValueSeparator);
  const std::string_view key = cursor.pair.substr(0, cursor.pair.find(separator));
  if (column == kKey) {
    ReturnText(context, key);
  } else if (column != kValue) {
    ReturnText(context, cursor.argument(column));
  } else if (key.size() + separator.size() < cursor.pair.size()) {
    ReturnText(context, cursor.pair.substr(key.size() + separator.size()));
  }
  return SQLITE_OK;
}

constexpr sqlite3_module kModule = {
    .xConnect = Connect,
    .xBestIndex = Plan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete table;
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new Cursor();
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &Own(cursor);
          return SQLITE_OK;
        },
    .xFilter = Start,
    .xNext = Next,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return Own(cursor).pair.empty() ? 1 : 0; },
    .xColumn = Read,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* row) {
          *row = Own(cursor).row;
          return SQLITE_OK;
        },
};

}  // namespace

void AddExplodePairs(sqlite::Database& database) {
  sqlite3_create_module(database.handle(), "explode_pairs", &kModule, nullptr);
}

}  // namespace calllog
