#include "base/url.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace calllog {
namespace {

// A % without two hexadecimal digits stands for itself.
std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    uint8_t byte = 0;
    const bool escaped =
        text.size() >= 3 && text[0] == '%' &&
        std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace

Url Url::Parse(std::string_view text) {
  Url url;
  if (const size_t end = text.find("://"); end != std::string_view::npos) {
    url.scheme = text.substr(0, end);
    text.remove_prefix(end + 3);
  }
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    const size_t colon = std::min(text.find(':'), at);
    url.user = PercentDecoded(text.substr(0, colon));
    if (colon < at) url.password = PercentDecoded(text.substr(colon + 1, at - colon - 1));
    text.remove_prefix(at + 1);
  }
  url.hosts = text.substr(0, text.find('/'));
  url.path = text.substr(url.hosts.size());
  return url;
}

}  // namespace calllog
