#include "record/further_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "record/byte_search.h"

namespace calllog {
namespace {

// The characters that JSON escapes by a letter, and those letters.
constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
constexpr std::string_view kEscapeLetters = "\"\\bfnrt";

constexpr auto kNeedsEscape = [] {
  std::array<bool, 256> needs{};
  for (size_t c = 0; c < needs.size(); ++c) needs[c] = c < 0x20 || c == '"' || c == '\\';
  return needs;
}();

constexpr bool NeedsEscape(char c) { return kNeedsEscape[static_cast<unsigned char>(c)]; }

constexpr size_t kLongestEscape = 6;
constexpr size_t kKeyBlock = 32;  // keys are padded to it, because a fixed size is copied fastest

constexpr bool AnyNeedsEscape(uint64_t word) {
  return (BytesBelow(word, 0x20) | BytesEqual(word, '"') | BytesEqual(word, '\\')) != 0;
}

char* WriteEscape(char c, char* out) {
  const auto* escaped = std::ranges::find(kEscaped, c);
  if (escaped == kEscaped.end()) {
    return std::ranges::copy(fmt::format("\\u{:04x}", static_cast<int>(c)), out).out;
  }
  *out++ = '\\';
  *out++ = kEscapeLetters[static_cast<size_t>(escaped - kEscaped.begin())];
  return out;
}

// `out` has room for kLongestEscape bytes for each of the text's. Gives the end of what it wrote.
[[gnu::noinline]] char* WriteEscaped(std::string_view text, char* out) {
  for (const char c : text) {
    if (NeedsEscape(c)) {
      out = WriteEscape(c, out);
    } else {
      *out++ = c;
    }
  }
  return out;
}

// Copies a text that is not empty in a few steps, of which the last overlaps the others. False if
// it needs WriteEscaped instead.
inline bool CopyPlain(std::string_view text, char* out) {
  const size_t size = text.size();
  if (size < 4) {
    const char first = text[0];
    const char middle = text[size / 2];
    const char last = text[size - 1];
    out[0] = first;
    out[size / 2] = middle;
    out[size - 1] = last;
    return !NeedsEscape(first) && !NeedsEscape(middle) && !NeedsEscape(last);
  }
  const auto copy = [&]<typename Word>(size_t at, Word word) {
    std::memcpy(&word, &text[at], sizeof word);
    std::memcpy(out + at, &word, sizeof word);
    return uint64_t{word};
  };
  if (size < 8) return !AnyNeedsEscape(copy(0, uint32_t{}) << 32 | copy(size - 4, uint32_t{}));
  for (size_t at = 0; at + 8 < size; at += 8) {
    if (AnyNeedsEscape(copy(at, uint64_t{}))) return false;
  }
  return !AnyNeedsEscape(copy(size - 8, uint64_t{}));
}

// Takes what follows a backslash, if WriteEscape would have written it.
bool TakeEscape(std::string_view& json, std::string& text) {
  if (Consume(json, "u00")) {
    const std::string_view digits = json.substr(0, 2);
    unsigned char code = 0;
    std::from_chars(digits.begin(), digits.end(), code, 16);
    text += static_cast<char>(code);
    return code < 0x20 && !kEscaped.contains(text.back()) &&
           Consume(json, fmt::format("{:02x}", code));
  }
  const size_t letter = json.empty() ? std::string_view::npos : kEscapeLetters.find(json[0]);
  if (letter == std::string_view::npos) return false;
  text += kEscaped[letter];
  json.remove_prefix(1);
  return true;
}

// Takes a string off the front of `json`. Empty if there is none. It lies in `json` or `buffer`.
std::string_view TakeString(std::string_view& json, std::string& buffer) {
  if (!Consume(json, "\"")) return {};
  buffer.clear();
  for (;;) {
    const std::string_view plain(json.begin(),
                                 std::ranges::find_if(json, [](char c) { return NeedsEscape(c); }));
    json.remove_prefix(plain.size());
    if (Consume(json, "\"")) return buffer.empty() ? plain : buffer.append(plain);
    if (!Consume(json, "\\") || !TakeEscape(json, buffer.append(plain))) return {};
  }
}

// False unless `json` is an object of strings without white space, and each visit returns true.
template <typename Visit>
bool Walk(std::string_view json, const Visit& visit) {
  std::string name_buffer;
  std::string value_buffer;
  for (bool more = Consume(json, "{"); more; more = Consume(json, ",")) {
    const std::string_view name = TakeString(json, name_buffer);
    if (name.empty() || !Consume(json, ":")) return false;
    const std::string_view value = TakeString(json, value_buffer);
    if (value.empty() || !visit(name, value)) return false;
    if (json == "}") return true;
  }
  return false;
}

}  // namespace

void ForEachField(std::string_view fields,
                  const std::function<void(std::string_view name, std::string_view value)>& visit) {
  const auto visit_all = [&](std::string_view name, std::string_view value) {
    visit(name, value);
    return true;
  };
  if (!fields.empty() && !Walk(fields, visit_all)) {
    throw Error("a record's further fields are damaged: {}", Printable(fields.substr(0, 100)));
  }
}

std::optional<std::string> FieldValue(std::string_view fields, std::string_view name) {
  std::optional<std::string> found;
  ForEachField(fields, [&](std::string_view candidate, std::string_view value) {
    if (candidate == name) found = value;
  });
  return found;
}

bool IsCanonical(std::string_view json) {
  std::string last;
  size_t count = 0;
  const auto follows = [&](std::string_view name, std::string_view) {
    if (name <= last || name.size() > kMaxFieldNameBytes) return false;
    last = name;
    return ++count <= kMaxFields;
  };
  return json.size() <= kMaxFieldsBytes && IsUtf8(json) && Walk(json, follows);
}

FieldEncoder::FieldEncoder(std::span<const std::string> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    std::string name(kLongestEscape * names[i].size(), ' ');
    name.resize(static_cast<size_t>(WriteEscaped(names[i], name.data()) - name.data()));
    Key key{.index = i, .json = fmt::format(R"(","{}":")", name)};
    key.size = key.json.size();
    key.json.resize(std::max(key.size, kKeyBlock));
    key_bytes_ += key.size;
    keys_.push_back(std::move(key));
  }
  std::ranges::sort(keys_, {}, [&](const Key& key) -> auto& { return names[key.index]; });
}

void FieldEncoder::Encode(std::span<const std::string_view> values, std::string& fields) const {
  thread_local std::string room;
  size_t value_bytes = 0;
  for (const std::string_view value : values) value_bytes += value.size();
  const size_t most = key_bytes_ + kKeyBlock + kLongestEscape * value_bytes;
  if (room.size() < most) room.resize(most);

  char* const start = room.data();
  char* out = start;
  for (const Key& key : keys_) {
    const std::string_view value = values[key.index];
    if (value.empty()) continue;
    const size_t key_size = key.size;
    std::memcpy(out, key.json.data(), kKeyBlock);
    if (key_size > kKeyBlock) std::memcpy(out, key.json.data(), key_size);
    out += key_size;
    out = CopyPlain(value, out) ? out + value.size() : WriteEscaped(value, out);
  }
  fields.clear();
  if (out == start) return;
  start[1] = '{';  // the first key has no value before it
  *out++ = '"';
  *out++ = '}';
  fields.append(start + 1, static_cast<size_t>(out - start - 1));
}

std::string EncodeFields(const FieldMap& fields) {
  std::vector<std::string> names;
  std::vector<std::string_view> values;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    values.emplace_back(value);
  }
  std::string json;
  FieldEncoder(names).Encode(values, json);
  return json;
}

}  // namespace calllog
