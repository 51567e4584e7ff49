#pragma once

#include <memory>
#include <vector>

#include "base/retrier.h"
#include "hbase_client/remote/endpoint.h"
#include "hbase_client/table.h"

namespace calllog {

// A table in HBase, reached by HBase's own RPC. See RemoteTable. `retrier` must outlive it.
std::unique_ptr<Table> OpenRpcTable(const std::vector<Endpoint>& masters, const TableName& name,
                                    bool fsync, Retrier& retrier);

}  // namespace calllog
