#include "cli/command_line.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/option_sources.h"

namespace calllog::cli {
namespace {

using Commands = std::span<const std::unique_ptr<Command>>;
using Kind = Option::Kind;

struct GeneralSettings {
  void Declare(Options& options) {
    options.Group("General");
    options.Text("config", "FILE", "TOML, or the Java pipeline's .properties", config);
    options.Choice<log::Format>("log-format", "How to write the log", log_format,
                                {{"text", log::Format::kText}, {"json", log::Format::kJson}});
    options.Choice<log::Level>("log-level", "The lowest level that is logged [info]", log_level,
                               {{"debug", log::Level::kDebug},
                                {"info", log::Level::kInfo},
                                {"warning", log::Level::kWarning},
                                {"error", log::Level::kError}});
  }

  std::string config;
  std::optional<log::Format> log_format;
  log::Level log_level = log::Level::kInfo;
};

std::string Overview(Commands commands) {
  std::string text =
      "Telephone call records, from Kafka into HBase and out again.\n\n"
      "Usage: calllog COMMAND [OPTIONS]\n\n";
  for (const auto& command : commands) {
    text += fmt::format("  {:<10}{}\n", command->about().name, command->about().summary);
  }
  return text +
         "\ncalllog COMMAND --help lists its options. Most can also come from CALLLOG_<OPTION> or\n"
         "from --config FILE. Exit status: 0 done, 1 failed, 2 wrong usage, 3 done with "
         "findings.\n";
}

Command& FindCommand(Commands commands, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : commands) {
    if (command->about().name == name) return *command;
    names.emplace_back(command->about().name);
  }
  if (name.starts_with('-')) throw UsageError("options come after the command; see calllog --help");
  throw UsageError("there is no command '{}'{}", name, Suggestion(name, names));
}

CLI::Option* AddTo(CLI::App& app, const Option& option) {
  if (option.kind == Kind::kFlag) {
    return app.add_flag("--" + option.name)->description(option.help)->group(option.group);
  }
  const bool positional = option.kind == Kind::kPositional;
  const std::string names = (option.name == "kafka" ? "-X," : "") + ("--" + option.name);
  CLI::Option* added = app.add_option(positional ? option.name : names);
  added->description(option.help)->type_name(option.value_name)->group(option.group);
  added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (positional) added->expected(0, -1)->allow_extra_args();
  return added;
}

// The library would give --name= the next argument as its value.
void SplitOffEmptyValues(std::vector<std::string>& arguments) {
  for (auto next = arguments.begin(); next != arguments.end() && *next != "--"; ++next) {
    if (!next->starts_with("--") || next->find('=') != next->size() - 1) continue;
    next->pop_back();
    next = arguments.emplace(next + 1);
  }
}

// The values given on the command line, in the order of `options`. Nothing after printing help.
std::optional<std::vector<std::vector<std::string>>> ParseFlags(
    const Command::About& about, const Options& options, std::vector<std::string> arguments) {
  CLI::App app(std::string(about.summary), fmt::format("calllog {}", about.name));
  app.footer(fmt::format("Example:\n  {}", about.example));
  app.get_formatter()->column_width(32);
  app.allow_extras();
  std::vector<const CLI::Option*> added;
  for (const Option& option : options.all()) added.push_back(AddTo(app, option));
  SplitOffEmptyValues(arguments);
  try {
    std::ranges::reverse(arguments);  // as the library wants them
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    const std::string name = extra.substr(0, extra.find('='));
    throw UsageError("{} takes no {} {}{}", about.name,
                     name.starts_with('-') ? "option" : "argument", name,
                     Suggestion(name, options.Names("--")));
  }
  std::vector<std::vector<std::string>> values;
  values.reserve(added.size());
  for (const CLI::Option* option : added) values.push_back(option->results());
  return values;
}

OptionsByCommand DeclareAll(Commands commands, GeneralSettings& general) {
  OptionsByCommand all;
  for (const auto& command : commands) {
    Options& options = all[std::string(command->about().name)];
    command->Declare(options);
    general.Declare(options);
  }
  return all;
}

}  // namespace

Command* ParseCommandLine(Commands commands, std::vector<std::string> arguments,
                          const std::string& version) {
  if (arguments.empty()) {
    fmt::print(stderr, "{}", Overview(commands));
    throw UsageError("name a command");
  }
  const std::string name = arguments.front();
  arguments.erase(arguments.begin());
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    fmt::print("{}", name == "--version" ? "calllog " + version + '\n' : Overview(commands));
    return nullptr;
  }

  Command& command = FindCommand(commands, name);
  GeneralSettings general;
  const OptionsByCommand all = DeclareAll(commands, general);
  const Options& options = all.at(name);
  const auto flags = ParseFlags(command.about(), options, std::move(arguments));
  if (!flags) return nullptr;

  OptionSources sources(name, all);
  const auto set = [&](size_t i) {
    const Option& option = options.all()[i];
    if (option.on_command_line != nullptr) *option.on_command_line = !(*flags)[i].empty();
    sources.Set(option, (*flags)[i]);
  };
  set(static_cast<size_t>(std::ranges::find(options.all(), "config", &Option::name) -
                          options.all().begin()));
  const ConfigFile config =
      general.config.empty() ? ConfigFile() : ConfigFile::Read(general.config);
  sources.Add(config, general.config);
  for (size_t i = 0; i < options.all().size(); ++i) set(i);

  const auto usual_format = command.about().service ? log::Format::kText : log::Format::kPlain;
  log::Configure(general.log_format.value_or(usual_format), general.log_level);
  if (!config.ignored_keys.empty()) {
    log::Warning("{}: ignoring {}", general.config, fmt::join(config.ignored_keys, ", "));
  }
  return &command;
}

}  // namespace calllog::cli
