#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct st_mysql;  // NOLINT(readability-identifier-naming): the library's

namespace calllog {

struct MysqlSettings {
  std::string url;       // mysql://USER[:PASSWORD]@HOST[:PORT]/DATABASE
  std::string password;  // for a URL that has a user alone
  std::string ca_file;   // with one, TLS is required and the server's certificate checked
};

// A connection to MySQL or MariaDB, in utf8mb4 and strict mode. Closing it rolls back what is not
// committed. Methods throw Error; no message holds the password.
class Mysql {
 public:
  explicit Mysql(const MysqlSettings& settings);

  // Calls `each` for every row. NULL comes as text whose data() is null.
  void Run(std::string_view sql,
           const std::function<void(std::span<const std::string_view>)>& each = {});

  // Appends a string literal.
  void AppendText(std::string_view text, std::string& sql) const;
  std::string Literal(std::string_view text) const;

  // HOST:PORT/DATABASE.
  const std::string& name() const { return name_; }

 private:
  [[noreturn]] void Fail(std::string_view advice = "") const;

  std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
  std::string name_;
};

}  // namespace calllog
