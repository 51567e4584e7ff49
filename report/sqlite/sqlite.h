// SQLite, wrapped once. Everything throws SqlError, and is for one thread at a time.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/stop.h"

namespace calllog::sqlite {

using Value = std::variant<std::nullptr_t, int64_t, double, std::string>;
using Values = std::map<std::string, Value>;

// As a person would write it.
std::string ToString(const Value& value);

// An identifier, safe to put into SQL. MySQL reads it too.
std::string Quoted(std::string_view name);

enum class Affinity { kInteger, kReal, kText };

// Of a column's declared type. What is neither of the two kinds of number counts as text.
Affinity AffinityOf(std::string_view declared);

class SqlError : public Error {
 public:
  explicit SqlError(sqlite3* database);

  // In the statement, or 0 if SQLite names no place.
  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

class Statement {
 public:
  // Takes the first statement off `sql`.
  Statement(sqlite3* database, std::string_view& sql);

  // If there were only comments and spaces.
  bool empty() const { return !handle_; }
  sqlite3_stmt* handle() const { return handle_.get(); }

  // Counted from 0. Text is not copied, and must last while the statement runs.
  void Bind(int index, const Value& value);

  // False after the last row, when it is ready to run again.
  bool Step();

  int columns() const { return sqlite3_column_count(handle()); }
  std::string name(int column) const { return sqlite3_column_name(handle(), column); }
  std::vector<std::string> names() const;
  Value operator[](int column) const;
  std::vector<Value> row() const;
  int64_t integer(int column) const { return sqlite3_column_int64(handle(), column); }
  // Lasts until the next step.
  std::string_view text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

class Database {
 public:
  // For a file that nobody changes in place.
  static Database Read(const std::filesystem::path& path);
  // A new file that is of no use unless it is finished, and so has no journal. A statement fails
  // once the stop is requested.
  static Database Build(const std::filesystem::path& path, const Stop& stop);

  static Database InMemory();

  sqlite3* handle() const { return handle_.get(); }

  // Read-only.
  void Attach(const std::filesystem::path& path, std::string_view name);

  Statement Prepare(std::string_view sql) const { return {handle(), sql}; }
  // Calls `each` for every row of one statement.
  void Query(std::string_view sql, const std::vector<Value>& parameters,
             const std::function<void(const Statement&)>& each = {}) const;
  // Any number of statements.
  void Run(const std::string& sql);

  bool HasTable(const std::string& table) const;

 private:
  Database(const std::string& uri, int flags);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

}  // namespace calllog::sqlite
