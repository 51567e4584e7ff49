// A format is a small TOML file of input settings, for what one kind of switch writes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "record/input_settings.h"

namespace calllog {

struct Format {
  // Whether a header or a record looks like this format's. Only advice depends on it.
  bool Resembles(const std::string& line) const;

  std::string text;  // of its file
  std::string description;
  std::string signature;  // a POSIX extended regular expression
  InputSettings settings;
};

std::vector<std::string> BuiltInFormatNames();

// A built-in format by its name, or a user's by its path. A file is read once, so that it means the
// same for as long as the process runs. For any thread. Throws UsageError.
const Format& LoadFormat(const std::string& name_or_path);

}  // namespace calllog
