#include "record/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "record/duration_text.h"
#include "record/party.h"
#include "record/time_reader.h"

namespace calllog {
namespace {

using Values = std::span<const std::string_view>;
using Sources = std::span<const ColumnChoice::Source>;

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, Lower(word));
}

// As a shell must be given it.
std::string ColumnsOption(std::vector<std::string> items) {
  for (std::string& item : items) {
    if (item.contains(',')) item.insert(0, 1, '"').push_back('"');
  }
  const std::string list = fmt::to_string(fmt::join(items, ","));
  if (list.find_first_of(" \t\"'`$&|;<>()[]{}*?!#~\\") == std::string::npos) {
    return "--columns " + list;
  }
  return "--columns " + ShellWord(list);
}

// "a (1), b (2)".
std::string ListOfColumns(Names names, Values values) {
  constexpr size_t kMostListed = 150;
  std::vector<std::string> items;
  for (size_t i = 0; i < std::min(std::max(names.size(), values.size()), kMostListed); ++i) {
    std::string item =
        i < names.size() && !names[i].empty() ? fmt::format("{:.64}", names[i]) : NumberedColumn(i);
    if (i < values.size())
      item += fmt::format(" ({:.32})", values[i].empty() ? "empty" : values[i]);
    items.push_back(std::move(item));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

// The one column that switches usually mean a part by. Billed seconds go before other durations.
std::optional<size_t> SuggestedColumn(Names names, Part part) {
  std::vector<size_t> candidates;
  for (size_t i = 0; i < names.size(); ++i) {
    if (PartSuggestedBy(names[i]) != part) continue;
    if (Lower(names[i]).starts_with("bill")) return i;
    candidates.push_back(i);
  }
  return candidates.size() == 1 ? std::optional(candidates[0]) : std::nullopt;
}

// The key under which a log shipper, Kafka Connect or Debezium puts the record.
std::optional<std::string_view> EnvelopeKey(Names names) {
  for (const std::string_view key : {"payload.after", "after", "payload", "message"}) {
    for (std::string_view name : names) {
      if (Consume(name, key) && (name.empty() || name[0] == '.')) return key;
    }
  }
  return std::nullopt;
}

bool IsNumber(std::string_view text) {
  std::string number;
  return CleanParty(text, false, "", number).ok() && number.size() > 2;
}

// Text that switches write for a party, and for nothing else.
bool IsDialled(std::string_view text) {
  const std::string lower = Lower(Trim(text));
  return IsOneOf(lower, {"s", "anonymous", "unknown", "restricted", "private", "unavailable"}) ||
         lower.find_first_not_of("0123456789*#") == std::string::npos ||
         lower.starts_with("sip:") || lower.starts_with("ext.") || lower.starts_with("client:") ||
         (lower.starts_with('+') &&
          lower.find_first_not_of("0123456789*x", 1) == std::string::npos);
}

// For names that no choice of columns would help.
std::optional<std::string> AdviseOnKind(Names names) {
  const auto parties = std::ranges::count_if(names, [](std::string_view name) {
    return PartSuggestedBy(name) == kCallerPart || PartSuggestedBy(name) == kCalleePart ||
           IsOneOf(name, {"peer", "number", "phone", "phone number", "phone_number", "remote"});
  });
  const auto is_direction = [](std::string_view name) { return IsOneOf(name, {"direction"}); };
  if (parties == 1 && std::ranges::any_of(names, is_direction)) {
    return "it names only one party of each call, and a direction, but calllog needs the caller "
           "and the callee each in a column of its own";
  }
  if (const auto key = EnvelopeKey(names); key && parties == 0) {
    return fmt::format("if it is an envelope with the record under \"{0}\", give --unwrap {0}",
                       *key);
  }
  return std::nullopt;
}

}  // namespace

std::string AdviseByName(Names names, Values values, Sources stated) {
  if (auto advice = AdviseOnKind(names)) return *advice;
  const PartPlaces found(names, stated);
  std::vector<std::string> items;
  bool settled = true;
  for (const Part part : kNeededParts) {
    const std::string_view name = kPartNames[part];
    const bool was_stated = std::ranges::contains(stated, name, &ColumnChoice::Source::name);
    auto column = was_stated && found.Has(part) ? found[part] : SuggestedColumn(names, part);
    if (!column && found.Has(part)) column = found[part];
    settled &= column.has_value();
    if (column && !was_stated && PartNamed(names[*column]) == part) continue;
    items.push_back(fmt::format("{}={}", name, column ? names[*column] : "NAME"));
  }
  for (const auto& [name, column] : stated) {
    const auto part = PartNamed(name);
    if (!part || part == kDatePart) items.push_back(fmt::format("{}={}", name, column));
  }
  if (settled) return "give " + ColumnsOption(items);
  return fmt::format("say which is which, with {} and a column's name for each NAME; it has {}",
                     ColumnsOption(items), ListOfColumns(names, values));
}

std::string DescribeMissingParts(Names names, Sources stated) {
  const PartPlaces found(names, stated);
  std::vector<std::string> missing;
  for (const Part part : kNeededParts) {
    if (found.Has(part)) continue;
    const auto source = std::ranges::find(stated, kPartNames[part], &ColumnChoice::Source::name);
    missing.push_back(source == stated.end() ? std::string(kPartNames[part]) : source->column);
  }
  const bool repeats = std::ranges::any_of(
      names, [&](std::string_view name) { return std::ranges::contains(missing, Lower(name)); });
  return fmt::format("lacks {}{}", fmt::join(missing, ", "), repeats ? ", or has it twice" : "");
}

std::optional<std::string> AdviseByPosition(Values values, bool may_ask) {
  const TimeReader times(Zone(), "", "");
  const DurationReader durations("", false);
  std::vector<std::string> items;
  std::array<size_t, kPartNames.size()> candidates{};
  for (const std::string_view value : values) {
    Moment moment;
    Duration duration;
    std::optional<Part> part;
    if (times.Read(value, moment).ok()) {
      part = kTimePart;
    } else if (durations.Read(value, false, duration).ok() && duration.seconds < 100'000) {
      part = kDurationPart;
    } else if (IsNumber(value)) {
      part = candidates[kCallerPart] == 0 ? kCallerPart : kCalleePart;
    }
    if (part) ++candidates[*part];
    items.push_back(part ? std::string(kPartNames[*part]) : NumberedColumn(items.size()));
  }
  if (std::ranges::all_of(kNeededParts, [&](Part part) { return candidates[part] == 1; })) {
    return "if the caller comes before the callee, give " + ColumnsOption(items);
  }
  if (!may_ask || values.size() < kNeededParts.size() || candidates == decltype(candidates){}) {
    return std::nullopt;
  }
  return fmt::format(
      "say what they are with --columns and a word for each, in order: caller, callee, time, "
      "duration, a name of your own to keep it, or - to leave it out; it has {}",
      ListOfColumns({}, values));
}

std::string DescribeOddParty(std::string_view text, Part part) {
  const std::string_view role = kPartNames[part];
  const size_t space = text.rfind(' ');
  if (space != std::string_view::npos && text.substr(0, space).contains(":") &&
      IsNumber(text.substr(space))) {
    return fmt::format(
        "the prefix '{:.64}' comes before the {}; have the log shipper send the line without it, "
        "or send JSON and give --unwrap message",
        text.substr(0, space), role);
  }
  if (IsOneOf(text, {"in", "out", "inbound", "outbound", "incoming", "outgoing", "missed"})) {
    return fmt::format(
        "the {} '{}' is a direction, so the record names only one party; calllog needs both", role,
        text);
  }
  return fmt::format("the {} '{:.64}' is not a number; {}", role, text,
                     IsDialled(text) ? "give --any-party to keep such parties"
                                     : "check the columns, and only if this really is a party, "
                                       "--any-party takes it as it is");
}

}  // namespace calllog
