#include "web/authenticator.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <utility>

#include "base/base64.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "record/csv_file.h"

namespace calllog::web {
namespace {

constexpr size_t kShortestToken = 16;

bool IsLoopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  return Lower(host) == "localhost" || host == "::1";
}

struct Credentials {
  std::string name;
  std::string token;
};

// Programs send a bearer token. Browsers ask the user, and send it as the password.
Credentials CredentialsIn(std::string_view authorization) {
  const std::string scheme = Lower(authorization.substr(0, authorization.find(' ')));
  const std::string_view value = Trim(authorization.substr(scheme.size()));
  if (scheme != "basic") return {"", std::string(scheme == "bearer" ? value : "")};
  const std::string both = FromBase64(value).value_or("");
  const size_t colon = both.find(':');
  return {both.substr(0, colon), std::string(Trim(std::string_view(both).substr(colon + 1)))};
}

}  // namespace

Users ReadUsers(const std::filesystem::path& path) {
  // CsvFile would advise an option for the encoding, which serve does not have.
  if (const std::string text = ReadFile(path); !IsUtf8(text) || text.contains('\0')) {
    throw UsageError("{} is not UTF-8 text; save it as that", path.string());
  }
  Users users;
  const Stop stop;
  CsvFile file(path, "", stop);
  for (auto row = file.Next(); !row.empty(); row = file.Next()) {
    if (Trim(row[0]).starts_with('#')) continue;
    if (row.size() != 2 || Trim(row[0]).empty()) {
      throw UsageError(
          "{}: a line must hold a name and a token, with a comma or a TAB between them",
          file.place());
    }
    if (users.empty() && Lower(Trim(row[1])) == "token") continue;  // a header
    if (!users.emplace(Trim(row[0]), row[1]).second)
      throw UsageError("{}: an earlier line has the same name", file.place());
    if (Trim(row[1]).size() < kShortestToken) {
      throw UsageError(
          "{}: the token, which comes after the name, needs at least {} characters; try openssl "
          "rand -hex 16",
          file.place(), kShortestToken);
    }
  }
  if (users.empty()) throw UsageError("{} names no user", path.string());
  return users;
}

Authenticator::Authenticator(const Address& listen, Users users) : users_(std::move(users)) {
  if (users_.empty() && !IsLoopback(listen.host)) {
    throw UsageError(
        "--listen {} lets other machines read call records, so it needs --token or --users",
        listen.ToString());
  }
  std::map<std::string, std::string> owners;
  for (auto& [name, token] : users_) {
    token = Trim(token);  // no header can carry those spaces
    if (token.size() < kShortestToken) {
      throw UsageError("a token needs at least {} characters; try openssl rand -hex 16",
                       kShortestToken);
    }
    if (const auto [owner, is_new] = owners.emplace(token, name); !is_new) {
      throw UsageError("{} and {} have the same token, so the access log could not tell them apart",
                       owner->second, name);
    }
  }
}

Authenticator::Result Authenticator::Check(std::string_view host,
                                           std::string_view authorization) const {
  if (users_.empty()) {
    try {
      if (IsLoopback(Address::Parse(host, 80).host)) return {Decision::kAdmitted};
    } catch (const UsageError&) {
      return {Decision::kWrongHost};
    }
    return {Decision::kWrongHost};
  }
  if (authorization.empty()) return {Decision::kNoToken};
  const Credentials shown = CredentialsIn(authorization);
  for (const auto& [name, token] : users_) {
    if (shown.token.size() == token.size() &&
        CRYPTO_memcmp(shown.token.data(), token.data(), token.size()) == 0) {
      return {Decision::kAdmitted, name};
    }
  }
  // Any other name may be a token that was typed into the wrong field.
  return {Decision::kWrongToken, users_.contains(shown.name) ? shown.name : ""};
}

}  // namespace calllog::web
