#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hbase_client/remote/sasl_client.h"
#include "hbase_client/rpc/socket.h"
#include "hbase_client/rpc/wire.h"

namespace calllog::rpc {

struct Call {
  std::string_view service;
  std::string_view method;
  const Message& request;
  Message& response;
  Millis timeout;
  std::string_view cells = {};  // the request's cell block
};

// A reply's cell block, and the memory that holds it.
struct CellBlock {
  std::string_view bytes() const { return std::string_view(frame).substr(start); }

  std::string frame;
  size_t start = 0;
};

// The name under which Hadoop's clients appear where there is no Kerberos.
std::string HadoopUser();

// An authenticated connection to one service of one server, for one call at a time. It throws
// CallFailed, RemoteException and what SaslClient throws, and must then be dropped.
class Channel {
 public:
  Channel(const Endpoint& endpoint, std::string_view service, Millis timeout);

  CellBlock Run(const Call& call);

 private:
  void Authenticate();
  void Send(std::string_view bytes);
  std::string Receive(size_t size);
  uint32_t ReadNumber();
  std::string ReadBytes(size_t size);

  Socket socket_;
  std::optional<SaslClient> sasl_;
  std::string unwrapped_;  // received, and not yet taken
  uint32_t calls_ = 0;
};

}  // namespace calllog::rpc
