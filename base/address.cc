#include "base/address.h"

#include "base/error.h"
#include "base/text.h"

namespace calllog {

Address Address::Parse(std::string_view text, int default_port) {
  std::string_view host = text;
  int port = default_port;
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    port = ParseNumber<uint16_t>(text.substr(colon + 1)).value_or(0);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || port == 0) throw UsageError("'{}' is not HOST:PORT", text);
  return {std::string(host), port};
}

std::string Address::ToString() const {
  return host.contains(":") ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace calllog
