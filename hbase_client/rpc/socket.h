#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "hbase_client/remote/endpoint.h"

namespace calllog::rpc {

// A TCP connection, with TLS if the endpoint's scheme says so. Its methods throw CallFailed.
class Socket {
 public:
  // Connecting takes at most `timeout`. So does each later wait, until it is changed.
  Socket(const Endpoint& endpoint, Millis timeout);

  void SetTimeout(Millis timeout);
  void Write(std::string_view bytes);
  // Appends exactly so many bytes to `out`.
  void Read(size_t size, std::string& out);

 private:
  void Connect(const Address& address, Millis timeout);
  void StartTls(const Endpoint& endpoint);
  // Returns only if the operation that has just failed can be repeated.
  void ThrowUnlessInterrupted() const;

  std::unique_ptr<BIO, void (*)(BIO*)> stream_;
};

}  // namespace calllog::rpc
