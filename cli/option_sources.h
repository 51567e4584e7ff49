#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cli/config_file.h"
#include "cli/options.h"

namespace calllog::cli {

using OptionsByCommand = std::map<std::string, Options>;

// Where one command's options get their values. From the strongest to the weakest, the sources are
// the command line, CALLLOG_COMMAND_OPTION, CALLLOG_OPTION, the command's section of the config
// file, and the top of that file. Methods throw UsageError.
class OptionSources {
 public:
  // `all` must outlive it.
  OptionSources(std::string command, const OptionsByCommand& all)
      : command_(std::move(command)), all_(all) {}

  // Refuses a section or a key that no command has. `path` is for messages.
  void Add(ConfigFile config, const std::string& path);

  // A repeated option gathers the values of every source. Any other takes the strongest. A value
  // outside the option's scope is refused, since to ignore it could be as harmful as to obey it.
  void Set(const Option& option, const std::vector<std::string>& flags) const;

 private:
  struct Setting {
    std::string source;
    std::vector<std::string> values;
    bool shared = false;
  };

  // The strongest comes last.
  std::vector<Setting> SettingsOf(const Option& option) const;
  bool SharedByAnyCommand(const std::string& name) const;
  void CheckScope(const Option& option, const Setting& setting) const;

  const std::string command_;
  const OptionsByCommand& all_;
  ConfigFile::Section shared_;
  ConfigFile::Section own_;
};

}  // namespace calllog::cli
