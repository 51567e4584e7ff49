#include "hbase_client/rpc/socket.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "hbase_client/rpc/wire.h"

namespace calllog::rpc {
namespace {

using Kind = Failure::Kind;

std::string TlsReason() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "the system refused it";
}

auto MakeTlsContext(const TlsSettings& tls) {
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_client_method()),
                                                       SSL_CTX_free);
  const auto check = [](int status, std::string_view option) {
    if (status == 1) return;
    throw CallFailed(Kind::kNeedsOperator, fmt::format("cannot load {}: {}", option, TlsReason()));
  };
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  check(tls.ca_file.empty() ? SSL_CTX_set_default_verify_paths(context.get())
                            : SSL_CTX_load_verify_file(context.get(), tls.ca_file.c_str()),
        "--gateway-ca-file");
  if (!tls.cert_file.empty()) {
    const std::string& key = tls.key_file.empty() ? tls.cert_file : tls.key_file;
    check(SSL_CTX_use_certificate_chain_file(context.get(), tls.cert_file.c_str()),
          "--tls-cert-file");
    check(SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM),
          "--tls-key-file");
  }
  return context;
}

}  // namespace

Socket::Socket(const Endpoint& endpoint, Millis timeout) : stream_(nullptr, BIO_free_all) {
  Connect(endpoint.address, timeout);
  if (endpoint.scheme == Endpoint::Scheme::kRpcOverTls) StartTls(endpoint);
}

void Socket::Connect(const Address& address, Millis timeout) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    throw CallFailed(Kind::kBrokenConnection,
                     fmt::format("cannot find the host: {}", gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int error = 0;
  for (; found != nullptr; found = found->ai_next) {
    const int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    error = errno;
    if (descriptor < 0) continue;
    stream_.reset(BIO_new_socket(descriptor, BIO_CLOSE));
    BIO_set_tcp_ndelay(descriptor, 1);
    SetTimeout(timeout);
    if (connect(descriptor, found->ai_addr, found->ai_addrlen) == 0) return;
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw CallFailed(Kind::kBrokenConnection,
                   "cannot connect: " + std::generic_category().message(error));
}

void Socket::StartTls(const Endpoint& endpoint) {
  BIO* const secure = BIO_new_ssl(MakeTlsContext(endpoint.tls).get(), /*client=*/1);
  stream_.reset(BIO_push(secure, stream_.release()));
  SSL* session = nullptr;
  BIO_get_ssl(secure, &session);
  SSL_set1_host(session, endpoint.address.host.c_str());
  if (BIO_do_handshake(secure) == 1) return;
  const std::string reason = TlsReason();
  if (const auto result = SSL_get_verify_result(session); result != X509_V_OK) {
    throw CallFailed(Kind::kNeedsOperator,
                     fmt::format("its certificate is not trusted ({}); see --gateway-ca-file",
                                 X509_verify_cert_error_string(result)));
  }
  throw CallFailed(Kind::kBrokenConnection, fmt::format("the TLS handshake failed: {}", reason));
}

void Socket::SetTimeout(Millis timeout) {
  const timeval time{timeout.count() / 1000, timeout.count() % 1000 * 1000};
  const auto descriptor = static_cast<int>(BIO_get_fd(stream_.get(), nullptr));
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(descriptor, SOL_SOCKET, option, &time, sizeof time);
  }
}

void Socket::Write(std::string_view bytes) {
  for (size_t written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    if (BIO_write_ex(stream_.get(), bytes.data(), bytes.size(), &written) != 1) {
      ThrowUnlessInterrupted();
      written = 0;
    }
  }
}

void Socket::Read(size_t size, std::string& out) {
  out.resize_and_overwrite(out.size() + size, [](char*, size_t all) { return all; });
  for (size_t read = 0; size > 0; size -= read) {
    if (BIO_read_ex(stream_.get(), &out[out.size() - size], size, &read) != 1) {
      ThrowUnlessInterrupted();
      read = 0;
    }
  }
}

void Socket::ThrowUnlessInterrupted() const {
  if (BIO_should_retry(stream_.get())) {
    if (errno == EINTR) return;
    throw CallFailed(Kind::kSilence, "no answer in time");
  }
  const std::string reason = ERR_peek_error() != 0 ? " (" + TlsReason() + ")" : "";
  throw CallFailed(Kind::kBrokenConnection, "it closed the connection" + reason);
}

}  // namespace calllog::rpc
