#pragma once

#include <string>
#include <string_view>

#include "hbase_client/remote/kerberos.h"

namespace calllog {

// The client of SASL's mechanism GSSAPI (RFC 4752), for any protocol that carries its tokens. It
// takes the strongest protection that the server offers. It throws as KerberosContext does.
class SaslClient {
 public:
  static constexpr std::string_view kMechanism = "GSSAPI";

  SaslClient(const KerberosSettings& settings, const std::string& host);

  // The response to send, which may be empty. The first challenge is empty.
  std::string Respond(std::string_view challenge);
  // Whether the last response has been made.
  bool complete() const { return complete_; }
  // For when the server ends the handshake with an error.
  [[noreturn]] void ThrowRefused(std::string_view servers_words) const {
    context_.ThrowRefused(servers_words);
  }

  // Once it is complete. Unless messages are wrapped, the three methods after this one are unused.
  bool wraps() const { return protection_ != Protection::kAuthentication; }
  size_t longest_message() const { return longest_message_; }
  std::string Wrap(std::string_view message) { return context_.Wrap(message, encrypts()); }
  std::string Unwrap(std::string_view token) { return context_.Unwrap(token, encrypts()); }

 private:
  bool encrypts() const { return protection_ == Protection::kPrivacy; }
  std::string ChooseProtection(std::string_view offer);

  KerberosContext context_;
  Protection protection_;  // the least, until it is chosen
  size_t longest_message_ = 0;
  bool complete_ = false;
};

}  // namespace calllog
