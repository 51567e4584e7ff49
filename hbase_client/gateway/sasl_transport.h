#pragma once

#include <memory>

#include "hbase_client/remote/endpoint.h"

namespace apache::thrift::transport {
class TTransport;
}  // namespace apache::thrift::transport

namespace calllog {

// Authenticates on an open socket with the endpoint's Kerberos settings, and gives the transport
// that goes on from there. Thrift's C++ library lacks this one. It needs a buffer in front.
std::shared_ptr<apache::thrift::transport::TTransport> MakeSaslTransport(
    std::shared_ptr<apache::thrift::transport::TTransport> socket, const Endpoint& endpoint);

}  // namespace calllog
