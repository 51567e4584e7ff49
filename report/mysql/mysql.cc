#include "report/mysql/mysql.h"

#include <mysql.h>

#include <vector>

#include "base/address.h"
#include "base/error.h"
#include "base/url.h"

namespace calllog {
namespace {

constexpr int kDefaultPort = 3306;
constexpr unsigned kConnectSeconds = 5;
constexpr unsigned kAnswerSeconds = 3600;  // emptying or widening a large table takes long
constexpr unsigned kOff = 0;
constexpr my_bool kOn = 1;

}  // namespace

Mysql::Mysql(const MysqlSettings& settings) : handle_(mysql_init(nullptr), mysql_close) {
  const Url url = Url::Parse(settings.url);
  if ((url.scheme != "mysql" && url.scheme != "mariadb") || url.user.empty() ||
      url.path.size() < 2) {
    throw UsageError("--mysql takes mysql://USER@HOST[:PORT]/DATABASE");
  }
  const Address address = Address::Parse(url.hosts, kDefaultPort);
  name_ = address.ToString() + url.path;

  MYSQL* const mysql = handle_.get();
  const unsigned tcp = MYSQL_PROTOCOL_TCP;  // or else "localhost" would ignore the port
  mysql_options(mysql, MYSQL_OPT_PROTOCOL, &tcp);
  mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
  mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &kAnswerSeconds);
  mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &kAnswerSeconds);
  mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE, &kOff);  // lets a server ask for our files
  mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  if (!settings.ca_file.empty()) {
    mysql_options(mysql, MYSQL_OPT_SSL_CA, settings.ca_file.c_str());
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &kOn);
  }
  const std::string& password = url.password.empty() ? settings.password : url.password;
  if (mysql_real_connect(mysql, address.host.c_str(), url.user.c_str(), password.c_str(),
                         url.path.c_str() + 1, static_cast<unsigned>(address.port), nullptr,
                         0) == nullptr) {
    constexpr unsigned kTlsRequired = 3159;
    if (mysql_errno(mysql) == kTlsRequired)
      Fail("; give --mysql-ca-file, so that calllog uses TLS");
    // MariaDB before 11.4 answers in the same way for both causes.
    Fail(settings.ca_file.empty() ? "; check --mysql and its password, and give --mysql-ca-file if "
                                    "the server requires TLS"
                                  : "; check --mysql and its password");
  }
  // A server may be set to ignore the character set that we connected with.
  Run("SET NAMES utf8mb4, SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'");
}

void Mysql::Run(std::string_view sql,
                const std::function<void(std::span<const std::string_view>)>& each) {
  if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0) Fail();
  const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(mysql_use_result(handle_.get()),
                                                                mysql_free_result);
  std::vector<std::string_view> fields(mysql_field_count(handle_.get()));
  while (MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr) {
    const auto* sizes = mysql_fetch_lengths(result.get());
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = {row[i], sizes[i]};
    if (each) each(fields);
  }
  if (mysql_errno(handle_.get()) != 0) Fail();
}

void Mysql::AppendText(std::string_view text, std::string& sql) const {
  sql += '\'';
  const size_t start = sql.size();
  sql.resize(start + 2 * text.size() + 1);
  sql.resize(start +
             mysql_real_escape_string(handle_.get(), &sql[start], text.data(), text.size()));
  sql += '\'';
}

std::string Mysql::Literal(std::string_view text) const {
  std::string literal;
  AppendText(text, literal);
  return literal;
}

void Mysql::Fail(std::string_view advice) const {
  throw Error("MySQL at {}: {}{}", name_, mysql_error(handle_.get()), advice);
}

}  // namespace calllog
