#pragma once

#include <memory>
#include <string>

#include "base/retrier.h"
#include "hbase_client/remote/endpoint.h"
#include "hbase_client/table.h"

namespace calllog {

struct StoreSettings {
  bool embedded() const;
  // The location without credentials, for messages.
  std::string Shown() const;

  // A folder, or hbase://HOST:PORT[,HOST:PORT...], or
  // hbase+http[s]://[USER[:PASSWORD]@]HOST:PORT..., or hbase+rpc[s]://HOST:PORT...
  std::string location;
  std::string password;  // for a URL that has a user alone
  TlsSettings tls;
  KerberosSettings kerberos;
  Millis timeout{60'000};       // for an operation, with all its tries
  Millis call_timeout{60'000};  // for one answer of a server, unless the other is shorter
  bool fsync = false;           // HBase forces its log to the disk, whatever the table's setting
};

enum class Access { kRead, kWrite };

// Creates nothing and contacts no server. `retrier` must outlive the table.
std::unique_ptr<Table> OpenTable(const StoreSettings& store, const TableName& name, Access access,
                                 Retrier& retrier);

}  // namespace calllog
