#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/error.h"

namespace calllog::cli {

struct Option {
  enum class Kind { kValue, kFlag, kRepeated, kPositional };

  // Where a value may come from besides the command line.
  enum class Scope {
    kShared,       // the settings that all commands share, or those of its own command
    kPerCommand,   // only those of its own command: its name means something else to another
    kCommandLine,  // nowhere: it confirms something, or makes a choice for one run
  };

  void PerCommand() { scope = Scope::kPerCommand; }
  void CommandLineOnly() { scope = Scope::kCommandLine; }

  Kind kind = Kind::kValue;
  std::string name;  // without dashes; also its key in the config file
  std::string value_name;
  std::string help;
  std::string group;
  // Takes one value, from wherever it came. Throws UsageError.
  std::function<void(const std::string&)> set;
  Scope scope = Scope::kShared;
  bool* on_command_line = nullptr;      // is told whether the value came from there
  bool secret = false;                  // an empty variable is a value, and not the lack of one
  const bool* flags_only_if = nullptr;  // see Options::FlagsOnlyIf
};

// A command's options, declared without the parsing library. Targets must outlive it, and what they
// hold beforehand is the default. A returned Option lasts until the next is declared.
class Options {
 public:
  // Heads the options that follow, in the help.
  void Group(std::string title) { group_ = std::move(title); }

  Option& Custom(Option::Kind kind, std::string name, std::string value_name, std::string help,
                 std::function<void(const std::string&)> set);

  Option& Flag(std::string name, std::string help, bool& target);
  Option& Text(std::string name, std::string value_name, const std::string& help,
               std::string& target);
  Option& Duration(std::string name, const std::string& help, Millis& target,
                   Millis least = Millis(0));
  void Positionals(std::string name, std::string help, std::vector<std::string>& target);

  template <typename Number>
  Option& Integer(std::string name, std::string help, Number& target, uint64_t least,
                  uint64_t most) {
    return Custom(Option::Kind::kValue, std::move(name), "N", std::move(help),
                  [&target, least, most](const std::string& text) {
                    Store(ParseInteger(text, least, most), target);
                  });
  }

  template <typename Value, typename Target>
  Option& Choice(std::string name, std::string help, Target& target,
                 const std::vector<std::pair<std::string, Value>>& choices) {
    std::string names;
    for (const auto& choice : choices) names.append(names.empty() ? "" : "|").append(choice.first);
    return Custom(Option::Kind::kValue, std::move(name), names, std::move(help),
                  [&target, choices, names](const std::string& text) {
                    for (const auto& [choice, value] : choices) {
                      if (choice != text) continue;
                      target = value;
                      return;
                    }
                    throw UsageError("'{}' is not one of {}", text, names);
                  });
  }

  // The options that `declare` adds ignore the environment and the config file if `condition`,
  // which an earlier option sets, is true.
  void FlagsOnlyIf(const bool& condition, const std::function<void()>& declare);

  const std::vector<Option>& all() const { return options_; }
  // Of all but the positional ones, each after `prefix`.
  std::vector<std::string> Names(const std::string& prefix = "") const;

 private:
  static uint64_t ParseInteger(const std::string& text, uint64_t least, uint64_t most);

  template <typename Number>
  static void Store(uint64_t value, Number& target) {
    target = static_cast<Number>(value);
  }

  template <typename Number>
  static void Store(uint64_t value, std::optional<Number>& target) {
    target = static_cast<Number>(value);
  }

  std::vector<Option> options_;
  std::string group_ = "Options";
};

}  // namespace calllog::cli
