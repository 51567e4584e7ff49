#pragma once

#include <map>
#include <string>
#include <vector>

namespace calllog::cli {

// The values of options in a file: TOML, or the Java pipeline's hbase_consumer.properties.
struct ConfigFile {
  struct Entry {
    std::string place;  // FILE:LINE
    std::vector<std::string> values;
  };

  // Throws UsageError. No message shows a value, which may be a secret.
  static ConfigFile Read(const std::string& path);

  using Section = std::map<std::string, Entry>;  // by the option's name

  Section shared;
  std::map<std::string, Section> of_command;
  std::vector<std::string> ignored_keys;
};

}  // namespace calllog::cli
