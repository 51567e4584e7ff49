#pragma once

#include <memory>

#include "hbase_client/remote/connection.h"
#include "hbase_client/remote/endpoint.h"

namespace calllog {

// Connects to a gateway, and finds out its framing, protocol and interface. A server that says
// nothing costs a few seconds. Throws Thrift's exceptions, Unavailable or NeedsOperator.
std::unique_ptr<Connection> Dial(const Endpoint& endpoint, const TableName& table);

}  // namespace calllog
