#pragma once

#include <filesystem>
#include <string_view>

#include "base/text.h"

namespace calllog {

inline constexpr std::string_view kRotationCharacters = "0123456789._-T:";

// For calls.csv.1, calls.csv-20180301.gz and calls.csv.gz, it is calls.csv.
inline std::string BeforeRotation(std::string_view name) {
  if (name.ends_with(".gz")) name.remove_suffix(3);
  if (!name.empty() && IsDigit(name.back()))
    name = name.substr(0, name.find_last_not_of(kRotationCharacters) + 1);
  return std::string(name);
}

// Whether `name` is what rotation makes of `log`. For calls.csv: calls.csv.1, calls.csv-20180301,
// calls.2018-03-01.csv and the like.
inline bool IsRotatedName(std::string_view name, const std::filesystem::path& log) {
  const std::string extension = log.extension();
  if (!Consume(name, log.stem().native())) return false;
  if (!Consume(name, extension)) {
    if (!name.ends_with(extension)) return false;
    name.remove_suffix(extension.size());
  }
  return name.size() > 1 && !IsDigit(name.front()) && IsDigit(name.back()) &&
         name.find_first_not_of(kRotationCharacters) == std::string_view::npos;
}

}  // namespace calllog
