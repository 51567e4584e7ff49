// Kerberos for clients, on MIT's GSS-API. Everything here throws NeedsOperator, or Unavailable when
// no KDC answers.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace calllog {

// What protects the messages after the handshake. Each level includes those before it.
enum class Protection { kAuthentication, kIntegrity, kPrivacy };

// As HBase's settings spell it.
std::string_view Name(Protection protection);

struct KerberosSettings {
  bool operator==(const KerberosSettings&) const = default;

  // Any setting turns Kerberos on.
  bool enabled() const { return *this != KerberosSettings(); }
  // Throws UsageError unless the keytab, if there is one, can be read and holds the principal.
  void CheckKeytab() const;

  bool wanted = false;
  std::string keytab;     // empty for the ticket cache, which someone else keeps fresh
  std::string principal;  // empty for the first in the keytab, or that of the cache
  // The server's name without its host, or a whole principal in which _HOST stands for the host.
  // Empty for the protocol's usual one.
  std::string service;
  Protection least_protection = Protection::kAuthentication;
};

// The client's side of one security context, in which both sides prove who they are. For one thread
// at a time. Tickets from a keytab stay in memory, are shared by all contexts, and are renewed as
// new contexts need them. A context outlives its ticket.
class KerberosContext {
 public:
  enum class Mechanism { kKerberos, kSpnego };

  KerberosContext(const KerberosSettings& settings, Mechanism mechanism,
                  const std::string& usual_service, const std::string& host);
  ~KerberosContext();

  // The token to send, given the server's last one. The first call takes an empty one.
  std::string Step(std::string_view token);
  bool established() const;

  // These need the context to be established.
  std::string Wrap(std::string_view message, bool encrypt);
  std::string Unwrap(std::string_view token, bool must_be_encrypted);
  // The longest message whose token has at most so many bytes.
  size_t LongestMessage(size_t token_bytes, bool encrypt);

  // For when the server has refused the first token. Java's servers do not tell why.
  [[noreturn]] void ThrowRefused(std::string_view servers_words) const;

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace calllog
