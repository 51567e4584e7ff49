#include "report/sqlite/sqlite.h"

#include <fcntl.h>

#include <algorithm>
#include <cctype>

#include "base/file.h"
#include "base/text.h"

namespace calllog::sqlite {
namespace {

constexpr int kCacheKibibytes = 16 << 10;
constexpr int kStepsBetweenStopChecks = 100'000;

std::string UriOf(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const char c : path.native()) {
    const auto byte = static_cast<unsigned char>(c);
    uri += std::isalnum(byte) != 0 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::string UnchangingUriOf(const std::filesystem::path& path) {
  return UriOf(path) + "?mode=ro&immutable=1";
}

// SQLite does not say which file it could not write.
std::string FoldersWritten(sqlite3* database) {
  const int code = sqlite3_errcode(database);
  const char* file =
      code == SQLITE_FULL || code == SQLITE_IOERR ? sqlite3_db_filename(database, "main") : nullptr;
  if (file == nullptr) return "";
  return fmt::format(
      " while using {}; check the free space there, and in SQLITE_TMPDIR or else /var/tmp", file);
}

}  // namespace

std::string ToString(const Value& value) {
  if (std::holds_alternative<std::nullptr_t>(value)) return "NULL";
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string Quoted(std::string_view name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + '`';
}

Affinity AffinityOf(std::string_view declared) {
  const std::string type = Lower(declared);
  if (type.contains("int")) return Affinity::kInteger;
  const bool real = type.contains("real") || type.contains("floa") || type.contains("doub");
  return real ? Affinity::kReal : Affinity::kText;
}

SqlError::SqlError(sqlite3* database)
    : Error("{}{}", sqlite3_errmsg(database), FoldersWritten(database)),
      offset_(static_cast<size_t>(std::max(0, sqlite3_error_offset(database)))) {}

Statement::Statement(sqlite3* database, std::string_view& sql) {
  sqlite3_stmt* statement = nullptr;
  const char* rest = nullptr;
  if (sqlite3_prepare_v2(database, sql.data(), static_cast<int>(sql.size()), &statement, &rest) !=
      SQLITE_OK) {
    throw SqlError(database);
  }
  handle_.reset(statement);
  sql.remove_prefix(static_cast<size_t>(rest - sql.data()));
}

void Statement::Bind(int index, const Value& value) {
  int result = SQLITE_OK;
  if (const auto* text = std::get_if<std::string>(&value)) {
    result = sqlite3_bind_text(handle_.get(), index + 1, text->data(),
                               static_cast<int>(text->size()), SQLITE_STATIC);
  } else if (const auto* whole = std::get_if<int64_t>(&value)) {
    result = sqlite3_bind_int64(handle_.get(), index + 1, *whole);
  } else if (const auto* real = std::get_if<double>(&value)) {
    result = sqlite3_bind_double(handle_.get(), index + 1, *real);
  } else {
    result = sqlite3_bind_null(handle_.get(), index + 1);
  }
  if (result != SQLITE_OK) throw SqlError(sqlite3_db_handle(handle()));
}

bool Statement::Step() {
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  if (sqlite3_reset(handle()) != SQLITE_OK) throw SqlError(sqlite3_db_handle(handle()));
  return false;
}

Value Statement::operator[](int column) const {
  switch (sqlite3_column_type(handle(), column)) {
    case SQLITE_NULL: return nullptr;
    case SQLITE_INTEGER: return integer(column);
    case SQLITE_FLOAT: return sqlite3_column_double(handle(), column);
    default: return std::string(text(column));
  }
}

std::vector<std::string> Statement::names() const {
  std::vector<std::string> all(static_cast<size_t>(columns()));
  for (int column = 0; std::string& each : all) each = name(column++);
  return all;
}

std::vector<Value> Statement::row() const {
  std::vector<Value> all(static_cast<size_t>(columns()));
  for (int column = 0; Value& each : all) each = (*this)[column++];
  return all;
}

std::string_view Statement::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle(), column))};
}

Database::Database(const std::string& uri, int flags) {
  // Counting memory would make all threads share one lock.
  [[maybe_unused]] static const int kConfigured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* database = nullptr;
  const int result = sqlite3_open_v2(uri.c_str(), &database,
                                     flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(database);
  if (result != SQLITE_OK) throw SqlError(database);
  // Or else a mistyped "column" would pass for text.
  sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

Database Database::Read(const std::filesystem::path& path) {
  return {UnchangingUriOf(path), SQLITE_OPEN_READONLY};
}

Database Database::InMemory() { return {":memory:", SQLITE_OPEN_READWRITE}; }

Database Database::Build(const std::filesystem::path& path, const Stop& stop) {
  const File for_its_owner_alone(path, O_WRONLY | O_CREAT);
  Database database(UriOf(path), SQLITE_OPEN_READWRITE);
  database.Run(
      fmt::format("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                  "PRAGMA secure_delete = OFF; PRAGMA cache_size = -{}",
                  kCacheKibibytes));
  sqlite3_progress_handler(
      database.handle(), kStepsBetweenStopChecks,
      [](void* asked) { return static_cast<const Stop*>(asked)->requested() ? 1 : 0; },
      const_cast<Stop*>(&stop));
  return database;
}

void Database::Attach(const std::filesystem::path& path, std::string_view name) {
  Query("ATTACH ? AS ?", {UnchangingUriOf(path), std::string(name)});
  Run(fmt::format("PRAGMA {}.cache_size = -{}", Quoted(name), kCacheKibibytes));
}

void Database::Query(std::string_view sql, const std::vector<Value>& parameters,
                     const std::function<void(const Statement&)>& each) const {
  Statement statement = Prepare(sql);
  int index = 0;
  for (const Value& parameter : parameters) statement.Bind(index++, parameter);
  while (statement.Step()) {
    if (each) each(statement);
  }
}

void Database::Run(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw SqlError(handle());
  }
}

bool Database::HasTable(const std::string& table) const {
  return sqlite3_table_column_metadata(handle(), "main", table.c_str(), nullptr, nullptr, nullptr,
                                       nullptr, nullptr, nullptr) == SQLITE_OK;
}

}  // namespace calllog::sqlite
