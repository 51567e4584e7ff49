#include "record/column_choice.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "record/csv_line.h"

namespace calllog {
namespace {

// The Java pipeline's names, and one of our own.
constexpr std::array<std::pair<std::string_view, Part>, 4> kOtherNames = {{
    {"call1", kCallerPart},
    {"call2", kCalleePart},
    {"build_time", kTimePart},
    {"seconds", kDurationPart},
}};

// By part, without case and punctuation.
constexpr std::array<std::string_view, 4> kUsualNames = {
    " src from source calling callingnumber callingparty callingpartynumber callernumber "
    "calleridnumber fromnumber sourcenumber srcnumber srcuser srcusername anumber ani ",
    " dst to destination called callednumber calledparty calledpartynumber finalcalledpartynumber "
    "calleenumber destinationnumber tonumber dstnumber dstuser dstusername bnumber ",
    " calldate start starttime startstamp startdatetime startedat callstart callstarttime calltime "
    "timestart datetime timestamp datetimeorigination ",
    " billsec billableseconds billedseconds connectedtime talktime callduration durations "
    "durationsec durationsecs durationseconds secs ",
};

std::vector<std::string> ItemsOf(std::string_view option, const std::string& list) {
  if (list.empty()) return {};
  CsvLine items;
  if (!items.Split(list, ',') || std::ranges::contains(items.all(), "") || !IsUtf8(list)) {
    throw UsageError("{} {} is not a list of names with commas between them", option,
                     Printable(list));
  }
  return {items.all().begin(), items.all().end()};
}

// A part has its own name, whichever of its names was given.
std::string Standardized(std::string_view name) {
  const auto part = PartNamed(name);
  return std::string(part ? kPartNames[*part] : name);
}

void CheckNames(const std::vector<std::string>& names, bool by_position, const std::string& list) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (name == "..." || name == "*") throw UsageError("--columns: {} must come last", name);
    if (name != "-" && !seen.insert(name).second) {
      throw UsageError("--columns {} names {} twice", list, name);
    }
  }
  if (!by_position) return;
  for (const Part part : kNeededParts) {
    if (seen.contains(kPartNames[part]) || (part == kTimePart && seen.contains("date"))) continue;
    throw UsageError("--columns {} lacks {}; it must name caller, callee, time and duration", list,
                     kPartNames[part]);
  }
}

}  // namespace

std::optional<Part> PartNamed(std::string_view name) {
  const std::string lower = Lower(Trim(name));
  if (const auto* own = std::ranges::find(kPartNames, lower); own != kPartNames.end()) {
    return static_cast<Part>(own - kPartNames.begin());
  }
  for (const auto& [other, part] : kOtherNames) {
    if (lower == other) return part;
  }
  return std::nullopt;
}

std::optional<Part> PartSuggestedBy(std::string_view name) {
  if (const auto part = PartNamed(name)) return part;
  std::string word = Lower(name);
  std::erase_if(word, [](char c) { return std::string_view(" _-.()").contains(c); });
  for (const Part part : kNeededParts) {
    if (kUsualNames.at(part).contains(' ' + word + ' ')) return part;
  }
  return std::nullopt;
}

ColumnChoice::ColumnChoice(const InputSettings& settings) {
  for (const std::string& name : ItemsOf("--drop", settings.drop)) dropped.push_back(Lower(name));
  std::vector<std::string> items = ItemsOf("--columns", settings.columns);
  if (items.empty()) return;
  const bool by_position = !settings.columns.contains("=");
  if (by_position && (items.back() == "..." || items.back() == "*")) {
    rest = items.back() == "*" ? Rest::kKept : Rest::kDropped;
    items.pop_back();
  }
  std::vector<std::string> names;
  for (const std::string_view item : items) {
    const size_t equals = item.find('=');
    names.push_back(Standardized(Trim(item.substr(0, equals))));
    if (by_position) continue;
    if (equals == std::string_view::npos || equals == 0 || item.ends_with('=')) {
      throw UsageError("--columns: '{}' is not NAME=COLUMN; a list is all of these, or none", item);
    }
    sources.push_back({names.back(), std::string(Trim(item.substr(equals + 1)))});
  }
  CheckNames(names, by_position, settings.columns);
  if (by_position) positions = std::move(names);
}

bool ColumnChoice::Drops(std::string_view name) const {
  if (dropped.empty()) return false;
  const std::string lower = Lower(name);
  return std::ranges::any_of(dropped, [&](const std::string& each) {
    return lower.starts_with(each) && (lower.size() == each.size() || lower[each.size()] == '.');
  });
}

}  // namespace calllog
