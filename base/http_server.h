#pragma once

#include <functional>
#include <memory>

#include "base/address.h"

namespace httplib {
struct Request;
struct Response;
}  // namespace httplib

namespace calllog {

// A read-only HTTP server, for as long as it lives. It takes one GET or HEAD a connection, of at
// most 16 KiB and within ten seconds. A client takes up a thread only once its request is whole.
class HttpServer {
 public:
  using Answer = std::function<void(const httplib::Request&, httplib::Response&)>;

  // `answer` runs on several threads. Throws Error if the address is taken.
  HttpServer(const Address& address, size_t threads, Answer answer);
  ~HttpServer();

 private:
  class ClientStream;
  class Lobby;
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace calllog
