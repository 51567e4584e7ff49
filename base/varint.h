// Base-128 numbers, the lowest group first, as in Protocol Buffers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace calllog {

inline void AppendVarint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

// The length, and then the bytes.
inline void AppendSized(std::string_view bytes, std::string& out) {
  AppendVarint(bytes.size(), out);
  out += bytes;
}

// Takes what AppendVarint wrote off the front of `in`. False if it is cut off or too long.
inline bool TakeVarint(std::string_view& in, uint64_t& number) {
  number = 0;
  for (int shift = 0; !in.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(in[0]);
    in.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

// The same for AppendSized.
inline bool TakeSized(std::string_view& in, std::string_view& bytes) {
  uint64_t size = 0;
  if (!TakeVarint(in, size) || size > in.size()) return false;
  bytes = in.substr(0, size);
  in.remove_prefix(size);
  return true;
}

}  // namespace calllog
