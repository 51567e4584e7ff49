#include "record/format.h"

#include <fmt/format.h>
#include <regex.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/embedded_files.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace calllog {

const EmbeddedFiles& BuiltInFormatFiles();

namespace {

constexpr std::string_view kExtension = ".toml";

std::string WithDashes(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

// An array of strings is a list with commas.
std::string TextOf(const toml::node& node, const std::string& place) {
  if (const auto* text = node.as_string()) return text->get();
  const auto* list = node.as_array();
  if (list == nullptr) throw UsageError("{} takes text in quotes", place);
  std::vector<std::string> items;
  for (const toml::node& item : *list) items.push_back(TextOf(item, place));
  return fmt::to_string(fmt::join(items, ","));
}

void ReadKeys(const toml::table& table, const std::string& path, Format& format) {
  std::map<std::string, std::string*> texts = {{"description", &format.description},
                                               {"signature", &format.signature}};
  std::map<std::string, bool*> flags;
  std::vector<std::string> known;
  for (const auto& [name, member] : kTextSettings) {
    texts[known.emplace_back(WithDashes(name))] = &(format.settings.*member);
  }
  for (const auto& [name, member] : kFlagSettings) {
    flags[known.emplace_back(WithDashes(name))] = &(format.settings.*member);
  }
  for (const auto& [key, node] : table) {
    const std::string name = WithDashes(key.str());
    const std::string place = fmt::format("{}:{}: {}", path, key.source().begin.line, name);
    if (texts.contains(name)) {
      *texts[name] = TextOf(node, place);
    } else if (!flags.contains(name)) {
      throw UsageError("{} is not a key of a format{}", place, Suggestion(name, known));
    } else if (const auto* flag = node.as_boolean()) {
      *flags[name] = flag->get();
    } else {
      throw UsageError("{} takes true or false", place);
    }
  }
}

std::string TextOfFormat(const std::string& name) {
  const auto built_in = BuiltInFormatFiles().find(Lower(name).append(kExtension));
  if (built_in != BuiltInFormatFiles().end()) return std::string(built_in->second);
  if (std::error_code error; std::filesystem::is_regular_file(name, error)) return ReadFile(name);
  const std::vector<std::string> names = BuiltInFormatNames();
  throw UsageError("the format '{}' is neither a file nor one of {}{}", name,
                   fmt::join(names, ", "), Suggestion(name, names));
}

Format ReadFormat(const std::string& name) {
  Format format{.text = TextOfFormat(name)};
  try {
    ReadKeys(toml::parse(format.text), name, format);
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: a format must be TOML: {}", name, error.source().begin.line,
                     error.description());
  }
  if (format.settings == InputSettings()) throw UsageError("the format {} sets no option", name);
  return format;
}

}  // namespace

bool Format::Resembles(const std::string& line) const {
  regex_t expression;
  const int flags = REG_EXTENDED | REG_ICASE | REG_NOSUB;
  if (signature.empty() || regcomp(&expression, signature.c_str(), flags) != 0) return false;
  const bool matches = regexec(&expression, line.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return matches;
}

std::vector<std::string> BuiltInFormatNames() {
  std::vector<std::string> names;
  for (const auto& [file, text] : BuiltInFormatFiles()) {
    names.emplace_back(file.substr(0, file.size() - kExtension.size()));
  }
  std::ranges::sort(names);
  return names;
}

const Format& LoadFormat(const std::string& name_or_path) {
  static std::mutex mutex;
  static std::map<std::string, Format> formats;
  const std::lock_guard lock(mutex);
  if (!formats.contains(name_or_path)) formats.emplace(name_or_path, ReadFormat(name_or_path));
  return formats.at(name_or_path);
}

}  // namespace calllog
