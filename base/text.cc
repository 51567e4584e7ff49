#include "base/text.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "base/json.h"

namespace calllog {
namespace {

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// The bytes of the character that starts `text`, if it is a control character outside ASCII, or one
// that reverses the text after it. Otherwise 0.
size_t WideControlSize(std::string_view text) {
  const auto between = [&](std::string_view first, std::string_view last) {
    const std::string_view start = text.substr(0, first.size());
    return first <= start && start <= last ? first.size() : 0;
  };
  return between("\u0080", "\u009F") + between("\xE2\x80\xAA", "\xE2\x80\xAE") +
         between("\xE2\x81\xA6", "\xE2\x81\xA9");
}

}  // namespace

std::vector<std::string> Split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
  }
  return parts;
}

std::string Lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::string Printable(std::string_view text) {
  if (IsPlainAscii(text) && !text.contains("\t")) return std::string(text);
  const bool utf8 = IsUtf8(text);
  std::string shown;
  shown.reserve(text.size());
  for (size_t i = 0, escape_until = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (i >= escape_until) escape_until = i + WideControlSize(text.substr(i));
    if (IsControl(text[i]) || i < escape_until || (byte >= 0x80 && !utf8)) {
      shown += fmt::format("\\x{:02X}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string JsonString(std::string_view text) { return DumpJson(nlohmann::json(text)); }

std::string ShellWord(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + '\'';
}

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string Suggestion(std::string_view word, const std::vector<std::string>& known) {
  std::string suggestion;
  size_t least = std::max<size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : known) {
    const size_t distance = EditDistance(Lower(word), Lower(candidate));
    if (distance < least) {
      least = distance;
      suggestion = fmt::format("; did you mean {}?", candidate);
    }
  }
  return suggestion;
}

}  // namespace calllog
