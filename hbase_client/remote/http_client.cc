#include "hbase_client/remote/http_client.h"

#include "base/base64.h"
#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

// A server need not prove its name in return. If it tries, the proof must hold.
void FinishNegotiation(std::optional<KerberosContext>& kerberos, const httplib::Response& reply) {
  const std::string header = reply.get_header_value("WWW-Authenticate");
  std::string_view token = header;
  if (!Consume(token, "Negotiate")) return;
  if (!kerberos) {
    if (reply.status == 200) return;
    throw NeedsOperator("it asks for Kerberos (SPNEGO); give --kerberos or --kerberos-keytab");
  }
  if (reply.status == 401) kerberos->ThrowRefused("HTTP 401");
  if (const auto proof = FromBase64(Trim(token)); proof && !proof->empty()) kerberos->Step(*proof);
}

}  // namespace

HttpClient::HttpClient(const Endpoint& endpoint)
    : endpoint_(endpoint), client_(endpoint.Url().substr(std::string_view("hbase+").size())) {
  client_.set_keep_alive(true);
  client_.set_tcp_nodelay(true);
  client_.set_connection_timeout(std::min(endpoint.timeout, Millis(5000)));
  if (!endpoint.user.empty()) client_.set_basic_auth(endpoint.user, endpoint.password);
  if (!endpoint.tls.ca_file.empty()) client_.set_ca_cert_path(endpoint.tls.ca_file);
  SetTimeout(endpoint.timeout);
}

void HttpClient::SetTimeout(Millis timeout) {
  client_.set_read_timeout(timeout);
  client_.set_write_timeout(timeout);
}

httplib::Result HttpClient::Send(const Request& request) {
  // Hadoop's servers take no token twice.
  std::optional<KerberosContext> kerberos;
  httplib::Headers headers;
  if (endpoint_.kerberos) {
    kerberos.emplace(*endpoint_.kerberos, KerberosContext::Mechanism::kSpnego, "HTTP",
                     endpoint_.address.host);
    headers.emplace("Authorization", "Negotiate " + ToBase64(kerberos->Step("")));
  }
  httplib::Result reply = request(client_, headers);
  reply ? FinishNegotiation(kerberos, *reply) : CheckTrust(reply.error());
  return reply;
}

void HttpClient::CheckTrust(httplib::Error error) const {
  if (error == httplib::Error::SSLLoadingCerts) {
    throw NeedsOperator("cannot load the certificates of --gateway-ca-file");
  }
  // The library has one or two such errors, and their names differ between its releases.
  if (!Lower(httplib::to_string(error)).contains("verification")) return;
  const auto result = client_.get_openssl_verify_result();
  throw NeedsOperator(
      "its certificate is not trusted ({}); see --gateway-ca-file",
      result == X509_V_OK ? "it is for another host name" : X509_verify_cert_error_string(result));
}

}  // namespace calllog
