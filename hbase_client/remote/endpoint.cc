#include "hbase_client/remote/endpoint.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "base/url.h"

namespace calllog {
namespace {

constexpr std::array<std::string_view, 5> kSchemes = {"hbase://", "hbase+http://", "hbase+https://",
                                                      "hbase+rpc://", "hbase+rpcs://"};
constexpr int kGatewayPort = 9090;
constexpr int kMasterPort = 16000;

}  // namespace

std::string Endpoint::Url() const {
  return std::string(kSchemes.at(static_cast<size_t>(scheme))) + address.ToString();
}

std::vector<Endpoint> ParseEndpoints(std::string_view text) {
  const Url url = Url::Parse(text);
  const auto* scheme = std::ranges::find(kSchemes, url.scheme + "://");
  if (scheme == kSchemes.end()) {
    throw UsageError(
        "--store: the URL of a Thrift gateway begins with hbase://, hbase+http:// or "
        "hbase+https://, and that of a master with hbase+rpc:// or hbase+rpcs://");
  }
  Endpoint common{.scheme = static_cast<Endpoint::Scheme>(scheme - kSchemes.begin())};
  if (!url.scheme.starts_with("hbase+http") && !(url.user + url.password).empty()) {
    throw UsageError("--store: credentials need hbase+http:// or hbase+https://");
  }
  common.user = url.user;
  common.password = url.password;
  if (!url.path.empty()) common.path = url.path;
  std::vector<Endpoint> endpoints;
  for (const std::string& address : Split(url.hosts, ',')) {
    endpoints.emplace_back(common).address =
        Address::Parse(Trim(address), common.is_master() ? kMasterPort : kGatewayPort);
  }
  return endpoints;
}

}  // namespace calllog
