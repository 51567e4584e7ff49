// Small operations on text.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsControl(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7F; }

constexpr bool AllDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return IsDigit(c); });
}

// Printable ASCII and TABs alone. It has no branch, so that the compiler checks many bytes at once.
constexpr bool IsPlainAscii(std::string_view text) {
  unsigned char others = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    others |= static_cast<unsigned char>((byte < 0x20 && byte != '\t') || byte > 0x7E);
  }
  return others == 0;
}

// Without the spaces and TABs around it.
constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

// Removes `prefix` from `text` if it is there.
constexpr bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The number that the whole of `text` spells in decimal.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// The length of the prefix that both have.
inline size_t SharedBytes(std::string_view left, std::string_view right) {
  constexpr size_t kWord = 8;
  const size_t most = std::min(left.size(), right.size());
  size_t shared = 0;
  while (shared + kWord <= most && std::memcmp(&left[shared], &right[shared], kWord) == 0) {
    shared += kWord;
  }
  while (shared < most && left[shared] == right[shared]) ++shared;
  return shared;
}

std::vector<std::string> Split(std::string_view text, char separator);
std::string Lower(std::string_view text);
bool IsUtf8(std::string_view text);

// With \xNN for control characters and for bytes that are not UTF-8, so it is one harmless line.
std::string Printable(std::string_view text);

// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

// In quotes, so that a shell takes it as one word.
std::string ShellWord(std::string_view text);

// "1 call", "2,000 calls".
std::string Counted(uint64_t count, std::string_view noun);

// "; did you mean X?" with the closest of `known`, or nothing when none is close.
std::string Suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace calllog
