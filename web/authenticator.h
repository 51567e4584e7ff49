#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "base/address.h"

namespace calllog::web {

// Tokens, by the names of their users.
using Users = std::map<std::string, std::string>;

// Reads a name and a token from each line. Throws UsageError with the line, and never with a token.
Users ReadUsers(const std::filesystem::path& path);

// Decides who is answered: with tokens, whoever shows one; without any, only requests that name
// this machine, which those of a hostile page with a rebound DNS name do not.
class Authenticator {
 public:
  enum class Decision { kAdmitted, kWrongHost, kNoToken, kWrongToken };

  struct Result {
    Decision decision;
    // The token's owner. After a wrong token it is the name that came with it, if that is a user's.
    std::string user;
  };

  // Throws UsageError for a weak or shared token, or for an address beyond loopback without any.
  Authenticator(const Address& listen, Users users);

  // From the headers of these names.
  Result Check(std::string_view host, std::string_view authorization) const;

 private:
  Users users_;
};

}  // namespace calllog::web
