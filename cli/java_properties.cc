#include "cli/java_properties.h"

#include <fmt/core.h>

#include "base/text.h"

namespace calllog::cli {

ConfigFile FromJavaProperties(std::string_view text, const std::string& path) {
  const std::map<std::string, std::string> options = {{"bootstrap.servers", "brokers"},
                                                      {"group.id", "group"},
                                                      {"kafka.topics", "topic"},
                                                      {"hbase.calllog.regions", "regions"},
                                                      {"hbase.calllog.tablename", "table"}};
  ConfigFile config;
  std::string space;
  Consume(text, kByteOrderMark);
  const std::vector<std::string> lines = Split(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string place = fmt::format("{}:{}", path, i + 1);
    const auto take_line = [&] {
      return Trim(std::string_view(lines[i]).substr(0, lines[i].find('\r')));
    };
    std::string line(take_line());
    if (line.empty() || line[0] == '#' || line[0] == '!') continue;
    while (line.ends_with('\\') && ++i < lines.size()) line.append(take_line());
    std::erase(line, '\\');  // as in ns_ct\:calllog

    const std::string key = line.substr(0, line.find_first_of("=: \t"));
    std::string_view value = Trim(std::string_view(line).substr(key.size()));
    if (Consume(value, "=") || Consume(value, ":")) value = Trim(value);
    if (const auto option = options.find(key); option != options.end()) {
      config.shared[option->second] = {place, {std::string(value)}};
    } else if (key == "hbase.calllog.namespace") {
      space = value;
    } else {
      config.ignored_keys.push_back(key);
    }
  }
  if (!space.empty()) {
    auto& table = config.shared.try_emplace("table", path, std::vector<std::string>{"calllog"})
                      .first->second.values[0];
    if (!table.contains(":")) table = space + ':' + table;
  }
  return config;
}

}  // namespace calllog::cli
