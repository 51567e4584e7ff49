#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "hbase_client/remote/endpoint.h"

namespace apache::thrift::transport {
class TTransport;
}  // namespace apache::thrift::transport

namespace calllog {

// A proxy in front of the gateway has refused a request for its size.
class RequestTooLarge : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

struct TimedTransport {
  std::shared_ptr<apache::thrift::transport::TTransport> transport;
  std::function<void(Millis)> set_timeout;
};

// Thrift's messages as HTTP POSTs. Unlike Thrift's own HTTP client, it can send credentials and
// tells one status from another. Refused credentials or a bad certificate throw NeedsOperator.
TimedTransport MakeHttpTransport(const Endpoint& endpoint);

}  // namespace calllog
