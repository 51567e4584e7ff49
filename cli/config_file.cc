#include "cli/config_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/java_properties.h"

namespace calllog::cli {
namespace {

std::string TextOf(const toml::node& node, const std::string& place) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* list = node.as_array()) {
    std::string joined;
    for (const toml::node& item : *list) {
      if (!item.is_value()) throw UsageError("{}: a list holds only plain values", place);
      joined.append(joined.empty() ? "" : ",").append(TextOf(item, place));
    }
    return joined;
  }
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  return text.str();
}

// To TOML, the dots of a property's name make tables within tables.
void Flatten(const toml::table& table, const std::string& prefix, ConfigFile::Entry& entry) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    if (const auto* inner = node.as_table()) {
      Flatten(*inner, name + '.', entry);
    } else {
      entry.values.push_back(name + '=' + TextOf(node, entry.place));
    }
  }
}

bool IsSection(const toml::key& key, const toml::node& node) {
  return node.is_table() && key != "kafka";
}

void AddEntry(const toml::key& key, const toml::node& node, const std::string& path,
              ConfigFile::Section& section) {
  std::string name(key.str());
  std::ranges::replace(name, '_', '-');
  ConfigFile::Entry& entry = section[name];
  entry.place = fmt::format("{}:{}", path, key.source().begin.line);
  if (IsSection(key, node)) {
    throw UsageError("{}: the only table inside a section is kafka, not {}", entry.place, name);
  }
  if (const auto* properties = node.as_table()) {
    Flatten(*properties, "", entry);
  } else {
    entry.values = {TextOf(node, entry.place)};
  }
}

// What to do about a line that is not TOML. Editors hide most of these characters.
std::string_view AdviceFor(std::string_view line) {
  if (line.substr(0, line.find_last_not_of('\r')).contains("\r")) {
    return "its lines end in CR; save it with LF or CRLF line ends";
  }
  if (line.contains("\u00A0") || line.contains("\u202F")) {
    return "the line holds a no-break space; type a plain space in its place";
  }
  if (line.contains("\u201C") || line.contains("\u2018")) {
    return "the line holds curly quotes; type straight ones in their place";
  }
  return "text needs quotes";
}

ConfigFile FromToml(std::string_view text, const std::string& path) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    const auto [line, column] = error.source().begin;
    const std::vector<std::string> lines = Split(text, '\n');
    // The library's own words go on to quote the text.
    const std::string_view reason = error.description();
    throw UsageError("{}:{}:{}: not TOML ({}); {}", path, line, column,
                     reason.substr(0, reason.find(':')),
                     AdviceFor(lines[std::clamp<size_t>(line, 1, lines.size()) - 1]));
  }
  ConfigFile config;
  for (const auto& [key, node] : root) {
    if (!IsSection(key, node)) {
      AddEntry(key, node, path, config.shared);
      continue;
    }
    ConfigFile::Section& section = config.of_command[std::string(key.str())];
    for (const auto& [name, value] : *node.as_table()) AddEntry(name, value, path, section);
  }
  return config;
}

}  // namespace

ConfigFile ConfigFile::Read(const std::string& path) {
  const std::string text = ReadFile(path);
  return path.ends_with(".properties") ? FromJavaProperties(text, path) : FromToml(text, path);
}

}  // namespace calllog::cli
