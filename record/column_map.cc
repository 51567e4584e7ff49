#include "record/column_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr std::string_view kLeftOut;  // as a name, which no column has

// The one index for which `matches` holds.
template <typename Matches>
std::optional<size_t> OnlyIndex(size_t size, const Matches& matches) {
  std::optional<size_t> found;
  for (size_t i = 0; i < size; ++i) {
    if (!matches(i)) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

// The column that has exactly this name, or else the one that differs only in case.
template <typename Columns>
std::optional<size_t> Find(const Columns& names, std::string_view wanted) {
  const auto exact = OnlyIndex(names.size(), [&](size_t i) {
    return names[i].empty() ? NumberedColumn(i) == wanted : names[i] == wanted;
  });
  return exact ? exact : OnlyIndex(names.size(), [&](size_t i) {
    return names[i].size() == wanted.size() && Lower(Trim(names[i])) == Lower(wanted);
  });
}

// A spreadsheet can add thousands of empty columns.
void AddColumns(Names names, std::vector<std::string>& columns) {
  while (names.size() > kMaxFields && names.back().empty()) names = names.first(names.size() - 1);
  for (size_t i = columns.size(); i < names.size(); ++i) {
    columns.push_back(names[i].empty() ? NumberedColumn(i) : std::string(names[i]));
  }
}

}  // namespace

std::string NumberedColumn(size_t index) { return fmt::format("column_{}", index + 1); }

PartPlaces::PartPlaces(Names names, std::span<const ColumnChoice::Source> sources) : PartPlaces() {
  std::array<bool, kPartNames.size()> stated{};
  std::vector<std::string_view> free(names.begin(), names.end());
  for (const auto& [name, column] : sources) {
    const auto place = Find(free, column);
    if (place) free[*place] = "-";
    if (const auto part = PartNamed(name)) {
      stated[*part] = true;
      places_[*part] = place.value_or(kNowhere);
    }
  }
  for (size_t part = 0; part < places_.size(); ++part) {
    if (stated[part]) continue;
    auto place = Find(free, kPartNames[part]);
    if (!place)
      place = OnlyIndex(free.size(), [&](size_t i) { return PartNamed(free[i]) == part; });
    places_[part] = place.value_or(kNowhere);
  }
  // A date without a time column holds both.
  if (!stated[kTimePart] && !Has(kTimePart)) std::swap(places_[kTimePart], places_[kDatePart]);
}

bool PartPlaces::Complete() const {
  return std::ranges::all_of(kNeededParts, [&](Part part) { return Has(part); });
}

size_t PartPlaces::last() const {
  size_t last = 0;
  for (const size_t place : places_) last = place == kNowhere ? last : std::max(last, place);
  return last;
}

ColumnMap ColumnMap::ByName(Names names, const ColumnChoice& choice) {
  ColumnMap map;
  AddColumns(names, map.columns_);
  const PartPlaces& parts = map.parts_ = PartPlaces(names, choice.sources);
  map.least_ = parts.last() + 1;
  map.most_filled_ = map.size();

  // A delimiter in a text without quotes moves the fields after it. That shows if it moves the
  // time, or fills a field past the last column. Otherwise only the line's length shows it.
  size_t parts_after_time = 0;
  for (const Part part : {kCallerPart, kCalleePart, kDurationPart, kDatePart}) {
    parts_after_time += parts.Has(part) && parts[part] > parts[kTimePart] ? 1 : 0;
  }
  if (parts.last() > parts[kTimePart] + parts_after_time && map.least_ < names.size()) {
    map.most_ = names.size();
  }

  const bool parties_are_stated =
      std::ranges::contains(choice.sources, "caller", &ColumnChoice::Source::name);
  if (!parties_are_stated && Lower(names[parts[kCallerPart]]) == "call1") {
    map.mirror_flag_ = Find(names, "flag");
  }
  // The flag only says who called, and the other column only repeats the time.
  if (map.mirror_flag_) {
    map.columns_[*map.mirror_flag_] = kLeftOut;
    if (const auto epoch = Find(names, "build_time_ts")) map.columns_[*epoch] = kLeftOut;
  }
  map.NameFields(choice);
  return map;
}

ColumnMap ColumnMap::ByPosition(Names header, const ColumnChoice& choice) {
  using Rest = ColumnChoice::Rest;
  ColumnMap map;
  map.columns_ = choice.positions;
  map.parts_ =
      PartPlaces(std::vector<std::string_view>(map.columns_.begin(), map.columns_.end()), {});
  std::ranges::replace(map.columns_, "-", kLeftOut);
  map.least_ = map.parts_.last() + 1;
  // Where more always follows, a line that ends early was cut off.
  if (choice.rest == Rest::kDropped) {
    map.least_ = map.size();
  } else if (map.least_ < map.size() && map.columns_[map.least_] != kLeftOut) {
    ++map.least_;
  }
  if (choice.rest != Rest::kDropped) {
    AddColumns(header, map.columns_);
    map.most_filled_ = choice.rest == Rest::kKept ? kMaxFields : map.size();
  }
  map.keeps_rest_ = choice.rest == Rest::kKept;
  map.NameFields(choice);
  return map;
}

std::string ColumnMap::ToString() const {
  constexpr size_t kMostListed = 8;
  if (keeps_rest_) return fmt::format("{} to {} columns", least_, kMaxFields);
  if (size() > kMostListed) return fmt::format("{} columns", size());
  std::vector<std::string_view> listed(columns_.begin(), columns_.end());
  std::ranges::replace(listed, kLeftOut, "-");
  return fmt::to_string(fmt::join(listed, ","));
}

std::string ColumnMap::LabelOf(size_t index) const {
  const bool named =
      index < size() && columns_[index] != kLeftOut && columns_[index] != NumberedColumn(index);
  return named ? fmt::format(" ({})", columns_[index]) : "";
}

void ColumnMap::Widen(size_t size, const ColumnChoice& choice) {
  if (!keeps_rest_ || size <= columns_.size()) return;
  while (columns_.size() < size) columns_.push_back(NumberedColumn(columns_.size()));
  NameFields(choice);
}

void ColumnMap::NameFields(const ColumnChoice& choice) {
  if (size() > kMaxFields) {
    throw UsageError("there are {} columns; the limit is {}", size(), kMaxFields);
  }
  std::vector<std::string> names = columns_;
  for (const auto& [name, column] : choice.sources) {
    const auto place = Find(columns_, column);
    if (place && !PartNamed(name)) names[*place] = name;
  }
  // A date stays a field for the records whose time does without it.
  for (const Part part : kNeededParts) names[parts_[part]] = kLeftOut;
  names.insert(names.end(), kRemainderNames.begin(), kRemainderNames.end());

  std::set<std::string> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string wanted = std::exchange(names[i], "");
    if (wanted == kLeftOut) continue;
    const std::string name = UnusedName(wanted, taken);
    taken.insert(name);
    if (choice.Drops(wanted) || choice.Drops(name) || (i < size() && choice.Drops(columns_[i]))) {
      continue;
    }
    if (name.size() > kMaxFieldNameBytes) {
      throw UsageError("the name '{:.40}...' is longer than {} bytes", name, kMaxFieldNameBytes);
    }
    names[i] = name;
    has_further_fields_ |= i < size();
    if (name == kNestedFieldsName) nested_fields_ = i;
  }
  encoder_ = FieldEncoder(names);
}

}  // namespace calllog
