#include "cli/options.h"

#include <array>

#include "base/text.h"

namespace calllog::cli {
namespace {

using Kind = Option::Kind;

constexpr std::array<std::pair<std::string_view, Millis>, 4> kUnits = {
    {{"ms", Millis(1)}, {"s", Millis(1000)}, {"m", Millis(60'000)}, {"h", Millis(3'600'000)}}};
constexpr Millis kLongestDuration = std::chrono::hours(24);

Millis ParseDuration(std::string_view text) {
  if (text == "0") return Millis(0);
  for (const auto& [suffix, unit] : kUnits) {
    if (!text.ends_with(suffix)) continue;
    const auto count = ParseNumber<double>(Trim(text.substr(0, text.size() - suffix.size())));
    if (count && *count >= 0 && *count * unit <= kLongestDuration) {
      return std::chrono::round<Millis>(*count * unit);
    }
  }
  throw UsageError("'{}' is not a duration of up to a day, such as 100ms, 30s or 5m", text);
}

bool ParseBoolean(const std::string& text) {
  const std::string word = Lower(text);
  if (word == "true" || word == "1" || word == "yes") return true;
  if (word == "false" || word == "0" || word == "no") return false;
  throw UsageError("'{}' is neither true nor false", text);
}

}  // namespace

Option& Options::Custom(Kind kind, std::string name, std::string value_name, std::string help,
                        std::function<void(const std::string&)> set) {
  options_.push_back(
      {kind, std::move(name), std::move(value_name), std::move(help), group_, std::move(set)});
  return options_.back();
}

Option& Options::Flag(std::string name, std::string help, bool& target) {
  return Custom(Kind::kFlag, std::move(name), "", std::move(help),
                [&target](const std::string& text) { target = ParseBoolean(text); });
}

Option& Options::Text(std::string name, std::string value_name, const std::string& help,
                      std::string& target) {
  return Custom(Kind::kValue, std::move(name), std::move(value_name),
                target.empty() ? help : fmt::format("{} [{}]", help, target),
                [&target](const std::string& text) { target = text; });
}

Option& Options::Duration(std::string name, const std::string& help, Millis& target, Millis least) {
  const bool whole_seconds = target.count() % 1000 == 0;
  return Custom(Kind::kValue, std::move(name), "TIME",
                fmt::format("{} [{}{}]", help, target.count() / (whole_seconds ? 1000 : 1),
                            whole_seconds ? "s" : "ms"),
                [&target, least](const std::string& text) {
                  target = ParseDuration(text);
                  if (target < least) throw UsageError("it must be at least {}ms", least.count());
                });
}

void Options::Positionals(std::string name, std::string help, std::vector<std::string>& target) {
  Custom(Kind::kPositional, std::move(name), "", std::move(help),
         [&target](const std::string& text) { target.push_back(text); });
}

void Options::FlagsOnlyIf(const bool& condition, const std::function<void()>& declare) {
  const size_t first = options_.size();
  declare();
  for (size_t i = first; i < options_.size(); ++i) options_[i].flags_only_if = &condition;
}

std::vector<std::string> Options::Names(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const Option& option : options_) {
    if (option.kind != Kind::kPositional) names.push_back(prefix + option.name);
  }
  return names;
}

uint64_t Options::ParseInteger(const std::string& text, uint64_t least, uint64_t most) {
  const auto number = ParseNumber<uint64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw UsageError("'{}' is not a whole number from {} to {}", text, least, most);
}

}  // namespace calllog::cli
