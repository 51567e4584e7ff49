#pragma once

#include <httplib.h>

#include <functional>
#include <string>

#include "hbase_client/remote/endpoint.h"

namespace calllog {

// A client of one HTTP server, with the TLS and the credentials of an endpoint. For one thread.
class HttpClient {
 public:
  using Request = std::function<httplib::Result(httplib::Client&, const httplib::Headers&)>;

  explicit HttpClient(const Endpoint& endpoint);

  void SetTimeout(Millis timeout);

  // `request` must send the headers that it is given. A reply that asks for Kerberos, and a
  // certificate that is not trusted, throw NeedsOperator.
  httplib::Result Send(const Request& request);

 private:
  void CheckTrust(httplib::Error error) const;

  const Endpoint endpoint_;
  httplib::Client client_;
};

}  // namespace calllog
