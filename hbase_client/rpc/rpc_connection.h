#pragma once

#include <memory>

#include "hbase_client/remote/connection.h"
#include "hbase_client/rpc/locator.h"

namespace calllog::rpc {

// A connection that sends each call to the server that it is for. All arguments must outlive it.
std::unique_ptr<Connection> Connect(Cluster& cluster, Locator& locator, const TableName& table);

}  // namespace calllog::rpc
