#include "hbase_client/store.h"

#include <algorithm>

#include "base/text.h"
#include "hbase_client/embedded/embedded_table.h"
#include "hbase_client/gateway/gateway_table.h"
#include "hbase_client/rpc/rpc_table.h"

namespace calllog {
namespace {

void CheckKerberos(const KerberosSettings& kerberos, const Endpoint& endpoint) {
  if (!endpoint.user.empty()) throw UsageError("give a user in --store or Kerberos, not both");
  if (endpoint.scheme == Endpoint::Scheme::kHttp &&
      kerberos.least_protection != Protection::kAuthentication) {
    throw UsageError("over HTTP only TLS gives --kerberos-protection {}; use hbase+https://",
                     Name(kerberos.least_protection));
  }
  kerberos.CheckKeytab();
}

}  // namespace

bool StoreSettings::embedded() const { return !location.contains("://"); }

std::string StoreSettings::Shown() const {
  const size_t at = location.rfind('@');
  if (embedded() || at == std::string::npos) return location;
  return location.substr(0, location.find("://") + 3) + location.substr(at + 1);
}

std::unique_ptr<Table> OpenTable(const StoreSettings& store, const TableName& name, Access access,
                                 Retrier& retrier) {
  if (!store.embedded()) {
    std::vector<Endpoint> endpoints = ParseEndpoints(store.location);
    if (store.kerberos.enabled()) CheckKerberos(store.kerberos, endpoints.front());
    for (Endpoint& endpoint : endpoints) {
      if (endpoint.password.empty()) endpoint.password = store.password;
      endpoint.tls = store.tls;
      if (store.kerberos.enabled()) endpoint.kerberos = store.kerberos;
      endpoint.timeout = std::min(store.timeout, store.call_timeout);
    }
    const auto open = endpoints.front().is_master() ? OpenRpcTable : OpenGatewayTable;
    return open(endpoints, name, store.fsync, retrier);
  }
  // Taken for a folder, a mistyped URL would quietly keep the calls on the local disk.
  const std::string_view first_part =
      std::string_view(store.location).substr(0, store.location.find('/'));
  if (store.location.empty() || first_part.contains(":")) {
    throw UsageError("--store is neither a folder nor a URL; a gateway is hbase://HOST:PORT");
  }
  return OpenEmbeddedTable(std::filesystem::path(store.location) / name.space() / name.qualifier(),
                           access == Access::kWrite, retrier);
}

}  // namespace calllog
