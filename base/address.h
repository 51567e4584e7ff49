#pragma once

#include <string>
#include <string_view>

namespace calllog {

struct Address {
  auto operator<=>(const Address&) const = default;

  // Reads HOST:PORT or [IPV6]:PORT. The port may be left out if there is a `default_port`.
  // Throws UsageError.
  static Address Parse(std::string_view text, int default_port = 0);
  std::string ToString() const;

  std::string host;
  int port = 0;
};

}  // namespace calllog
