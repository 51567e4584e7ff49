#include "cli/option_sources.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "base/text.h"

namespace calllog::cli {
namespace {

using Kind = Option::Kind;
using Scope = Option::Scope;

std::string VariableOf(const std::string& name) {
  std::string variable = "CALLLOG_" + name;
  for (char& c : variable) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return variable;
}

void CheckKeys(const ConfigFile::Section& section, const std::vector<std::string>& known,
               const std::string& owner) {
  for (const auto& [key, entry] : section) {
    if (std::ranges::contains(known, key)) continue;
    throw UsageError("{}: there is no option {}{}{}", entry.place, key, owner,
                     Suggestion(key, known));
  }
}

}  // namespace

void OptionSources::Add(ConfigFile config, const std::string& path) {
  std::vector<std::string> commands;
  std::vector<std::string> of_any_command;
  for (const auto& [command, options] : all_) {
    commands.push_back(command);
    std::ranges::move(options.Names(), std::back_inserter(of_any_command));
  }
  CheckKeys(config.shared, of_any_command, "");
  for (const auto& [command, section] : config.of_command) {
    if (!all_.contains(command)) {
      throw UsageError("{}: [{}] is neither [kafka] nor a command{}", path, command,
                       Suggestion(command, commands));
    }
    CheckKeys(section, all_.at(command).Names(), " for " + command);
  }
  shared_ = std::move(config.shared);
  own_ = std::move(config.of_command[command_]);
}

void OptionSources::Set(const Option& option, const std::vector<std::string>& flags) const {
  const bool flags_only = option.kind == Kind::kPositional ||
                          (option.flags_only_if != nullptr && *option.flags_only_if);
  std::vector<Setting> settings = flags_only ? std::vector<Setting>() : SettingsOf(option);
  if (!flags.empty()) settings.push_back({"--" + option.name, flags});
  if (option.kind != Kind::kRepeated && !settings.empty()) {
    settings.erase(settings.begin(), settings.end() - 1);
  }
  for (const Setting& setting : settings) {
    try {
      if (flags.empty()) CheckScope(option, setting);
      for (const std::string& value : setting.values) option.set(value);
    } catch (const UsageError& error) {
      throw UsageError("{}: {}", setting.source, error.what());
    }
  }
}

std::vector<OptionSources::Setting> OptionSources::SettingsOf(const Option& option) const {
  std::vector<Setting> settings;
  for (const ConfigFile::Section* section : {&shared_, &own_}) {
    const auto entry = section->find(option.name);
    if (entry == section->end()) continue;
    settings.push_back({fmt::format("{}: {}", entry->second.place, option.name),
                        entry->second.values, section == &shared_});
  }
  for (const bool shared : {true, false}) {
    const std::string variable = VariableOf(shared ? option.name : command_ + '-' + option.name);
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || (*value == '\0' && !option.secret)) continue;
    const bool gathers = option.kind == Kind::kRepeated;
    settings.push_back(
        {variable, gathers ? Split(value, '\n') : std::vector<std::string>{value}, shared});
  }
  if (option.scope == Scope::kShared) return settings;
  // A shared setting is not meant for this option if it has its own, or if another command takes
  // it.
  if (SharedByAnyCommand(option.name) || !std::ranges::all_of(settings, &Setting::shared)) {
    std::erase_if(settings, [](const Setting& setting) { return setting.shared; });
  }
  return settings;
}

bool OptionSources::SharedByAnyCommand(const std::string& name) const {
  return std::ranges::any_of(all_, [&](const auto& command) {
    return std::ranges::any_of(command.second.all(), [&](const Option& option) {
      return option.name == name && option.scope == Scope::kShared;
    });
  });
}

void OptionSources::CheckScope(const Option& option, const Setting& setting) const {
  if (option.scope == Scope::kCommandLine) {
    throw UsageError("this is a choice for one run; remove the setting, and give --{} instead",
                     option.name);
  }
  if (option.scope == Scope::kPerCommand && setting.shared) {
    throw UsageError(
        "this name means different things to different commands; put it under [{}] in the config "
        "file, or name the variable {}",
        command_, VariableOf(command_ + '-' + option.name));
  }
}

}  // namespace calllog::cli
