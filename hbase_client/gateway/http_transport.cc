#include "hbase_client/gateway/http_transport.h"

#include <thrift/transport/TVirtualTransport.h>

#include "base/error.h"
#include "hbase_client/remote/http_client.h"

namespace calllog {
namespace {

using apache::thrift::transport::TTransportException;

class HttpTransport : public apache::thrift::transport::TVirtualTransport<HttpTransport> {
 public:
  explicit HttpTransport(const Endpoint& endpoint) : path_(endpoint.path), client_(endpoint) {}

  void SetTimeout(Millis timeout) {
    timeout_ = timeout;
    client_.SetTimeout(timeout);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Thrift calls it by its name
  uint32_t read(uint8_t* bytes, uint32_t size) {
    const size_t count = reply_.copy(reinterpret_cast<char*>(bytes), size, read_);
    read_ += count;
    return static_cast<uint32_t>(count);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Thrift calls it by its name
  void write(const uint8_t* bytes, uint32_t size) {
    request_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void flush() override {
    const auto deadline = Clock::now() + timeout_;
    httplib::Result reply =
        client_.Send([&](httplib::Client& client, const httplib::Headers& headers) {
          return client.Post(path_, headers, request_, "application/x-thrift");
        });
    request_.clear();
    if (!reply && reply.error() == httplib::Error::Read && Clock::now() >= deadline) {
      throw TTransportException(TTransportException::TIMED_OUT);
    }
    if (!reply) Fail(reply.error());
    Check(*reply);
    reply_ = std::move(reply->body);
    read_ = 0;
  }

 private:
  [[noreturn]] static void Fail(httplib::Error error) {
    switch (error) {
      case httplib::Error::SSLConnection:
        throw TTransportException("the TLS handshake failed; is it hbase+http:// or hbase://?");
      case httplib::Error::Connection: throw TTransportException("cannot connect");
      default: throw TTransportException("no HTTP answer (" + httplib::to_string(error) + ")");
    }
  }

  static void Check(const httplib::Response& reply) {
    if (reply.status == 200) return;
    if (reply.status == 401 || reply.status == 403) {
      throw NeedsOperator("HTTP {}: access denied; check the URL's user and --gateway-password",
                          reply.status);
    }
    if (reply.status == 413) throw RequestTooLarge("HTTP 413: the request is too large");
    throw TTransportException(fmt::format("HTTP {} {}", reply.status, reply.reason));
  }

  const std::string path_;
  HttpClient client_;
  Millis timeout_{};
  std::string request_;
  std::string reply_;
  size_t read_ = 0;
};

}  // namespace

TimedTransport MakeHttpTransport(const Endpoint& endpoint) {
  const auto transport = std::make_shared<HttpTransport>(endpoint);
  return {transport, [transport](Millis timeout) { transport->SetTimeout(timeout); }};
}

}  // namespace calllog
