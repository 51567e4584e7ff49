#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/clock.h"
#include "hbase_client/remote/kerberos.h"

namespace calllog {

// Files in the PEM format.
struct TlsSettings {
  std::string ca_file;    // trusted in place of the system's authorities
  std::string cert_file;  // for a server that asks the client for a certificate
  std::string key_file;   // empty if `cert_file` holds the key too
};

// One gateway or master, and how to reach it.
struct Endpoint {
  enum class Scheme { kSocket, kHttp, kHttps, kRpc, kRpcOverTls };

  // Without credentials, for messages.
  std::string Url() const;
  bool is_master() const { return scheme == Scheme::kRpc || scheme == Scheme::kRpcOverTls; }

  Scheme scheme = Scheme::kSocket;
  Address address;
  std::string path = "/";
  std::string user;
  std::string password;
  TlsSettings tls;
  std::optional<KerberosSettings> kerberos;
  Millis timeout{};
};

// The servers of a store's URL. Throws UsageError.
std::vector<Endpoint> ParseEndpoints(std::string_view text);

}  // namespace calllog
