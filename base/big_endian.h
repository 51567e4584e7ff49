// Numbers of a fixed width, the highest byte first, as Java writes them.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace calllog {

template <std::unsigned_integral Width>
void AppendBigEndian(uint64_t number, std::string& out) {
  static_assert(std::endian::native == std::endian::little);
  const Width swapped = std::byteswap(static_cast<Width>(number));
  out.append(reinterpret_cast<const char*>(&swapped), sizeof swapped);
}

template <std::unsigned_integral Width>
std::string BigEndian(uint64_t number) {
  std::string bytes;
  AppendBigEndian<Width>(number, bytes);
  return bytes;
}

// `bytes` are no wider than the result.
template <std::unsigned_integral Width = uint32_t>
Width FromBigEndian(std::string_view bytes) {
  Width number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

}  // namespace calllog
