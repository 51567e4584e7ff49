#include "call_table/stored_layout.h"

#include "base/error.h"
#include "base/text.h"
#include "rowkey/cells.h"
#include "rowkey/row_key.h"

namespace calllog {
namespace {

constexpr const char* kFormatKey = "calllog.format";
constexpr const char* kRegionsKey = "calllog.regions";
constexpr const char* kTimezoneKey = "calllog.timezone";
constexpr const char* kCellsKey = "calllog.cells";
constexpr const char* kCountryKey = "calllog.country";
constexpr const char* kTimeViewKey = "calllog.time-view";
constexpr const char* kFormat = "2";

std::string OptionOf(const std::string& key) { return "--" + key.substr(key.find('.') + 1); }

// docs/performance.md gives the reason for each setting.
Schema MakeSchema(const std::vector<std::string_view>& families, int buckets) {
  Schema schema;
  for (const std::string_view family : families) {
    schema.families[std::string(family)] = {
        .attributes = {{"DATA_BLOCK_ENCODING", "PREFIX"}},
        .configuration = {{"hbase.hstore.compaction.min", "8"}}};
  }
  for (int bucket = 0; bucket < buckets; ++bucket) schema.split_keys.push_back(BucketEnd(bucket));
  return schema;
}

}  // namespace

StoredLayout StatedLayout::Completed(const StoredLayout& defaults) const {
  return {{buckets.value_or(defaults.buckets), zone.value_or(defaults.zone),
           cells.value_or(defaults.cells), country.value_or(defaults.country)},
          time_view.value_or(defaults.time_view)};
}

Properties ToProperties(const StoredLayout& layout) {
  return {{kFormatKey, kFormat},
          {kRegionsKey, std::to_string(layout.buckets)},
          {kTimezoneKey, layout.zone.name()},
          {kCellsKey, std::string(Name(layout.cells))},
          {kCountryKey, layout.country.empty() ? std::string(kNoCountry) : layout.country},
          {kTimeViewKey, layout.time_view ? "on" : "off"}};
}

std::optional<StoredLayout> ReadLayout(Properties stored, const StatedLayout& stated,
                                       const std::string& table) {
  if (!stored.contains(kFormatKey)) return std::nullopt;
  if (stored[kFormatKey] != "1" && stored[kFormatKey] != kFormat) {
    throw Error("{} has format {}; upgrade calllog to use it", table, stored[kFormatKey]);
  }
  const int buckets = ParseNumber<int>(stored[kRegionsKey]).value_or(0);
  const auto cells = ParseCellSet(stored[kCellsKey]);
  if (buckets < 1 || buckets > kMaxBuckets || !cells) {
    throw Error("{} has a damaged layout in the configuration of {}", table, kCallerFamily);
  }
  const std::string country = stored[kCountryKey] == kNoCountry ? "" : stored[kCountryKey];
  StoredLayout layout{{buckets, Zone(stored[kTimezoneKey]), *cells, country},
                      stored[kTimeViewKey] == "on"};

  const Properties actual = ToProperties(layout);
  for (const auto& [key, given] : ToProperties(stated.Completed(layout))) {
    if (given == actual.at(key)) continue;
    throw UsageError("{0} {1} contradicts {2}, which has {0} {3}; leave the option out{4}",
                     OptionOf(key), given, table, actual.at(key),
                     key == kTimeViewKey && !layout.time_view ? ", or run calllog upgrade" : "");
  }
  return layout;
}

std::string AsOptions(const StoredLayout& layout) {
  const Properties properties = ToProperties(layout);
  std::string options;
  for (const char* key : {kRegionsKey, kTimezoneKey, kCellsKey, kCountryKey, kTimeViewKey}) {
    options +=
        fmt::format("{}{} {}", options.empty() ? "" : " ", OptionOf(key), properties.at(key));
  }
  return options;
}

Schema SchemaFor(const StoredLayout& layout) {
  Schema schema = MakeSchema({kCallerFamily, kCalleeFamily}, layout.buckets);
  schema.families[std::string(kCallerFamily)].configuration.merge(ToProperties(layout));
  return schema;
}

Schema CompanionSchemaFor(const Layout& layout) {
  return MakeSchema({kCompanionFamily}, layout.buckets);
}

Properties LayoutPropertiesOf(const Schema& schema) {
  const auto family = schema.families.find(std::string(kCallerFamily));
  return family == schema.families.end() ? Properties() : family->second.configuration;
}

bool RequiresCompanion(const Properties& stored) {
  return stored.contains(kFormatKey) && stored.at(kFormatKey) == kFormat;
}

}  // namespace calllog
