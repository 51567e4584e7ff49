#include "hbase_client/gateway/sasl_transport.h"

#include <thrift/transport/TVirtualTransport.h>

#include <utility>

#include "base/big_endian.h"
#include "base/error.h"
#include "hbase_client/remote/sasl_client.h"

namespace calllog {
namespace {

using apache::thrift::transport::TTransport;
using apache::thrift::transport::TTransportException;

// A frame is a length of four bytes and a payload. In the handshake, a status comes before each.
enum class FrameStatus : uint8_t { kStart = 1, kOk, kBad, kError, kComplete };

class SaslTransport : public apache::thrift::transport::TVirtualTransport<SaslTransport> {
 public:
  SaslTransport(std::shared_ptr<TTransport> socket, const Endpoint& endpoint)
      : socket_(std::move(socket)), sasl_(endpoint.kerberos.value(), endpoint.address.host) {}

  void Authenticate() {
    std::string response = sasl_.Respond("");
    Send(FrameStatus::kStart, SaslClient::kMechanism);
    for (; !sasl_.complete(); response = sasl_.Respond(Receive(FrameStatus::kOk))) {
      Send(FrameStatus::kOk, response);
    }
    Send(FrameStatus::kComplete, response);
    Receive(FrameStatus::kComplete);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Thrift calls it by its name
  uint32_t read(uint8_t* bytes, uint32_t size) {
    while (read_ == reply_.size()) {
      reply_ = ReadFrame();
      if (sasl_.wraps()) reply_ = sasl_.Unwrap(reply_);
      read_ = 0;
    }
    const size_t count = reply_.copy(reinterpret_cast<char*>(bytes), size, read_);
    read_ += count;
    return static_cast<uint32_t>(count);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Thrift calls it by its name
  void write(const uint8_t* bytes, uint32_t size) {
    const std::string_view request(reinterpret_cast<const char*>(bytes), size);
    if (!sasl_.wraps()) {
      WriteFrame("", request);
      return;
    }
    for (size_t at = 0; at < size; at += sasl_.longest_message()) {
      WriteFrame("", sasl_.Wrap(request.substr(at, sasl_.longest_message())));
    }
  }

 private:
  void Send(FrameStatus status, std::string_view payload) {
    WriteFrame(std::string(1, static_cast<char>(status)), payload);
  }

  std::string Receive(FrameStatus expected) {
    const auto status = static_cast<FrameStatus>(ReadBytes(1).front());
    if (status == FrameStatus::kBad || status == FrameStatus::kError)
      sasl_.ThrowRefused(ReadFrame());
    if (status != expected) throw TTransportException("no SASL");
    return ReadFrame();
  }

  void WriteFrame(std::string frame, std::string_view payload) {
    AppendBigEndian<uint32_t>(payload.size(), frame);
    frame += payload;
    socket_->write(reinterpret_cast<const uint8_t*>(frame.data()),
                   static_cast<uint32_t>(frame.size()));
  }

  // The gateway puts a whole reply into one frame, whatever limit it was told.
  std::string ReadFrame() {
    const uint32_t size = FromBigEndian(ReadBytes(4));
    if (std::cmp_greater(size, getConfiguration()->getMaxMessageSize())) {
      throw TTransportException(fmt::format("an answer of {} bytes is too long", size));
    }
    return ReadBytes(size);
  }

  std::string ReadBytes(uint32_t size) {
    std::string bytes(size, '\0');
    socket_->readAll(reinterpret_cast<uint8_t*>(bytes.data()), size);
    return bytes;
  }

  const std::shared_ptr<TTransport> socket_;
  SaslClient sasl_;
  std::string reply_;
  size_t read_ = 0;
};

}  // namespace

std::shared_ptr<TTransport> MakeSaslTransport(std::shared_ptr<TTransport> socket,
                                              const Endpoint& endpoint) {
  const auto transport = std::make_shared<SaslTransport>(std::move(socket), endpoint);
  try {
    transport->Authenticate();
  } catch (const TTransportException&) {
    throw Unavailable(
        "it does not answer the Kerberos handshake; check the port, write hbase+http:// for an "
        "HTTP gateway, and leave the --kerberos options out for a gateway without Kerberos");
  }
  return transport;
}

}  // namespace calllog
