#pragma once

#include <functional>
#include <memory>
#include <string>

#include "hbase_client/remote/connection.h"

namespace apache::thrift::protocol {
class TProtocol;
}  // namespace apache::thrift::protocol

namespace calllog {

using Protocol = std::shared_ptr<apache::thrift::protocol::TProtocol>;

// The way to one gateway.
struct Link {
  Protocol protocol;
  bool framed = false;
  std::function<void(std::optional<Millis>)> limit_wait;  // see Connection::LimitWait
};

std::unique_ptr<Connection> MakeThrift1Connection(const Link& link, const TableName& table);
std::unique_ptr<Connection> MakeThrift2Connection(const Link& link, const TableName& table);

// In the gateways' filter language. The first cell of each row shows that the row exists.
inline std::string FilterFor(const std::string& qualifier_prefix) {
  return "FirstKeyOnlyFilter() OR ColumnPrefixFilter('" + qualifier_prefix + "')";
}

}  // namespace calllog
