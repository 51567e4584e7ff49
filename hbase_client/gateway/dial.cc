#include "hbase_client/gateway/dial.h"

#include <thrift/TApplicationException.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>
#include <thrift1/Gateway.h>
#include <thrift2/Gateway.h>

#include <array>
#include <mutex>

#include "base/log.h"
#include "hbase_client/gateway/http_transport.h"
#include "hbase_client/gateway/sasl_transport.h"
#include "hbase_client/gateway/thrift_connection.h"

namespace calllog {
namespace {

namespace thrift = apache::thrift;
using thrift::transport::TBufferBase;
using thrift::transport::TTransport;
using thrift::transport::TTransportException;

constexpr Millis kProbeTimeout(5000);
constexpr uint32_t kBufferBytes = 256 << 10;

struct Wire {
  bool framed = false;
  bool compact = false;
};

// In this order a wrong guess is refused at once. A frame sent to an unframed binary gateway would
// hang.
constexpr std::array<Wire, 4> kWires = {
    {{false, false}, {false, true}, {true, false}, {true, true}}};

Protocol MakeProtocol(const std::shared_ptr<TTransport>& transport, Wire wire) {
  std::shared_ptr<TBufferBase> buffer;
  if (wire.framed) {
    auto limits = std::make_shared<thrift::TConfiguration>();
    limits->setMaxFrameSize(limits->getMaxMessageSize());
    buffer = std::make_shared<thrift::transport::TFramedTransport>(transport, kBufferBytes,
                                                                   UINT32_MAX, limits);
  } else {
    buffer = std::make_shared<thrift::transport::TBufferedTransport>(transport, kBufferBytes);
  }
  if (wire.compact) {
    return std::make_shared<thrift::protocol::TCompactProtocolT<TBufferBase>>(buffer);
  }
  auto binary = std::make_shared<thrift::protocol::TBinaryProtocolT<TBufferBase>>(buffer);
  binary->setStrict(true, true);  // or another server's text would be taken for a length
  return binary;
}

// False if the gateway does not know the method that `call` uses.
bool Knows(const auto& call) {
  try {
    call();
  } catch (thrift::TApplicationException& error) {
    if (error.getType() != thrift::TApplicationException::UNKNOWN_METHOD) throw;
    return false;
  } catch (const thrift1::IllegalArgument&) {
    return true;
  } catch (const thrift2::IllegalArgument&) {
    return true;
  }
  return true;
}

// None of these calls reaches HBase itself, so the answer is quick.
int AskForInterface(const Protocol& protocol) {
  constexpr int32_t kNoSuchScanner = -1;
  int32_t api = 0;
  if (!Knows([&] { api = thrift2::GatewayClient(protocol).getThriftServerType(); })) {
    std::vector<thrift1::Result> rows1;
    std::vector<thrift2::Result> rows2;
    if (Knows([&] { thrift2::GatewayClient(protocol).getScannerRows(rows2, kNoSuchScanner, 1); })) {
      api = 2;
    } else if (Knows([&] {
                 thrift1::GatewayClient(protocol).scannerGetList(rows1, kNoSuchScanner, 1);
               })) {
      api = 1;
    } else {
      throw NeedsOperator("it is a Thrift service, but not HBase's gateway");
    }
  }
  return api;
}

std::unique_ptr<Connection> Identify(const TimedTransport& timed, Wire wire, Millis timeout,
                                     const TableName& table) {
  const auto limit_wait = [set_timeout = timed.set_timeout, timeout](std::optional<Millis> limit) {
    set_timeout(std::min(limit.value_or(timeout), timeout));
  };
  const Link link{MakeProtocol(timed.transport, wire), wire.framed, limit_wait};
  int api = 0;
  try {
    limit_wait(kProbeTimeout);
    api = AskForInterface(link.protocol);
    limit_wait(std::nullopt);
  } catch (const TTransportException& error) {
    if (error.getType() != TTransportException::TIMED_OUT) throw;
    throw Unavailable(
        "no answer in time; is it overloaded, or not a Thrift gateway? For one that uses Kerberos, "
        "give --kerberos. For a master, write hbase+rpc://");
  }
  log::Debug("the gateway speaks Thrift{}, {}, {}", api, wire.compact ? "compact" : "binary",
             wire.framed ? "framed" : "unframed");
  return api == 1 ? MakeThrift1Connection(link, table) : MakeThrift2Connection(link, table);
}

void SetTimeout(thrift::transport::TSocket& socket, Millis timeout) {
  const auto millis = static_cast<int>(timeout.count());
  socket.setConnTimeout(millis);
  socket.setSendTimeout(millis);
  socket.setRecvTimeout(millis);
}

std::unique_ptr<Connection> DialSocket(const Endpoint& endpoint, const TableName& table) {
  for (const Wire wire : kWires) {
    if (endpoint.kerberos && wire.framed) break;  // no gateway has both
    const auto socket =
        std::make_shared<thrift::transport::TSocket>(endpoint.address.host, endpoint.address.port);
    SetTimeout(*socket, std::min(endpoint.timeout, kProbeTimeout));
    socket->open();
    const TimedTransport timed{endpoint.kerberos ? MakeSaslTransport(socket, endpoint) : socket,
                               [socket](Millis timeout) { SetTimeout(*socket, timeout); }};
    try {
      return Identify(timed, wire, endpoint.timeout, table);
    } catch (const TTransportException&) {
      continue;
    } catch (const thrift::protocol::TProtocolException&) {
      continue;
    }
  }
  throw TTransportException(
      "it does not answer as a Thrift gateway; check the port, write hbase+http:// for an HTTP "
      "gateway or hbase+rpc:// for a master, and give --kerberos for one that uses Kerberos");
}

}  // namespace

std::unique_ptr<Connection> Dial(const Endpoint& endpoint, const TableName& table) {
  static std::once_flag quieted;
  std::call_once(quieted, [] {
    thrift::GlobalOutput.setOutputFunction([](const char* line) { log::Debug("{}", line); });
  });
  if (endpoint.scheme == Endpoint::Scheme::kSocket) return DialSocket(endpoint, table);
  return Identify(MakeHttpTransport(endpoint), {}, endpoint.timeout, table);
}

}  // namespace calllog
