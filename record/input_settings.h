#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

namespace calllog {

// How to read records: the options of the same names. An empty one is not set.
struct InputSettings {
  bool operator==(const InputSettings&) const = default;

  // These settings, except where `other` or its format has one. Throws UsageError for a format that
  // cannot be read.
  InputSettings OverriddenBy(const InputSettings& other) const;

  // The same meaning without `format`.
  InputSettings Resolved() const { return InputSettings().OverriddenBy(*this); }

  std::string format;  // gives the settings that are not set here
  std::string columns;
  std::string time_format;
  std::string input_timezone;
  std::string encoding;
  bool any_party = false;
  // Not an option: the header line in force, as the file has it, in `encoding`.
  std::string header;
  std::string drop;
  std::string unwrap;
  std::string duration_unit;
  bool empty_duration_is_zero = false;
  // Of a format whose times may be local or UTC. Only a table in UTC does without input_timezone.
  bool needs_input_timezone = false;
};

// What a format's file and a dead letter can hold, by name.
inline constexpr std::array<std::pair<std::string_view, std::string InputSettings::*>, 7>
    kTextSettings = {{
        {"columns", &InputSettings::columns},
        {"time_format", &InputSettings::time_format},
        {"input_timezone", &InputSettings::input_timezone},
        {"encoding", &InputSettings::encoding},
        {"drop", &InputSettings::drop},
        {"unwrap", &InputSettings::unwrap},
        {"duration_unit", &InputSettings::duration_unit},
    }};
inline constexpr std::array<std::pair<std::string_view, bool InputSettings::*>, 3> kFlagSettings = {
    {
        {"any_party", &InputSettings::any_party},
        {"empty_duration_is_zero", &InputSettings::empty_duration_is_zero},
        {"needs_input_timezone", &InputSettings::needs_input_timezone},
    }};

}  // namespace calllog
