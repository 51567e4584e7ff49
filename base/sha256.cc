#include "base/sha256.h"

#include <openssl/evp.h>

#include <array>

#include "base/error.h"

namespace calllog {

void AppendSha256(std::string_view bytes, size_t digits, std::string& out) {
  // To look the algorithm up costs more than to hash a record.
  static const EVP_MD* const kSha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
  if (EVP_Digest(bytes.data(), bytes.size(), hash.data(), nullptr, kSha256, nullptr) != 1) {
    throw Error("OpenSSL cannot compute SHA-256");
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (size_t i = 0; i < digits; ++i)
    out += kDigits[(hash.at(i / 2) >> (i % 2 == 0 ? 4 : 0)) & 0xF];
}

}  // namespace calllog
