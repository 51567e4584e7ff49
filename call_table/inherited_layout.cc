#include "call_table/inherited_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "call_table/record_set.h"
#include "hbase_client/scanner.h"
#include "rowkey/cells.h"
#include "rowkey/row_key.h"

namespace calllog {
namespace {

constexpr size_t kRowsPerBucket = 40;
constexpr size_t kMostValuesShown = 12;

struct SampledRow {
  RowKey key;
  std::optional<int64_t> instant_millis;
  CellSet cells = CellSet::kClassic;
};

using Sample = std::vector<SampledRow>;

// The first caller rows of every bucket that has any, however many buckets there are.
Sample TakeSample(Table& table) {
  Sample sample;
  ScanRequest request{.start = BucketPrefix(0),
                      .stop = BucketEnd(kMaxBuckets - 1),
                      .family = std::string(kCallerFamily),
                      .limit = kRowsPerBucket};
  for (;;) {
    const auto [rows, last] = table.Scan(request);
    for (const Row& row : rows) {
      SampledRow sampled;
      if (!ParseKey(row.key, sampled.key) || sampled.key.side != Side::kCaller) continue;
      const auto instant = std::ranges::find(row.cells, kInstantColumn, &Cell::qualifier);
      if (instant != row.cells.end()) {
        sampled.instant_millis = ParseNumber<int64_t>(instant->value);
        const auto others = std::ssize(row.cells) - std::ranges::count_if(row.cells, HoldsRecord);
        if (others == 1) sampled.cells = CellSet::kLean;
      }
      sample.push_back(sampled);
    }
    if (last) return sample;
    // A page that ran into a further bucket has seen too little of that one.
    const std::string bucket = rows.back().key.substr(0, 3);
    request.start = rows.front().key.starts_with(bucket) ? PrefixEnd(bucket) : bucket;
  }
}

void Check(const Sample& sample, const std::string& table, std::string_view option,
           const std::string& in_use, const std::function<std::vector<std::string>()>& candidates,
           const std::function<bool(const SampledRow&, const std::string&)>& fits) {
  const auto score = [&](const std::string& value) {
    return std::ranges::count_if(sample, [&](const SampledRow& row) { return fits(row, value); });
  };
  const auto ours = score(in_use);
  if (ours == std::ssize(sample)) return;

  auto best = std::max(ours + 1, (std::ssize(sample) + 1) / 2);
  std::vector<std::string> better;
  for (const std::string& candidate : candidates()) {
    const auto theirs = score(candidate);
    if (theirs > best) better.clear();
    best = std::max(best, theirs);
    if (theirs == best && better.size() < kMostValuesShown) better.push_back(candidate);
  }
  if (better.empty() && 2 * ours >= std::ssize(sample)) return;
  throw UsageError(
      "{} {} fits {} of {} rows sampled from {}; {}", option, in_use, ours, sample.size(), table,
      better.empty() ? "no other value fits either, so is it a table of calls?"
                     : fmt::format("{} {} would agree", option, fmt::join(better, " or ")));
}

// With no rows to go by, the split keys of a new table still tell.
void CheckSplitKeys(const Schema& schema, int buckets, const std::string& table) {
  const auto made_with = static_cast<int>(schema.split_keys.size());
  if (made_with == 0 || made_with == buckets) return;
  if (schema.split_keys == CompanionSchemaFor({.buckets = made_with}).split_keys) {
    throw UsageError("{} is split for {} buckets, not {}; --regions {} would agree", table,
                     made_with, buckets, made_with);
  }
}

}  // namespace

void CheckInheritedLayout(Table& table, const Schema& schema, const StatedLayout& stated,
                          bool uses_cells, const std::string& name) {
  const Layout layout = stated.Completed();
  Sample sample = TakeSample(table);
  if (sample.empty()) CheckSplitKeys(schema, layout.buckets, name);

  const auto bucket_counts = [] {
    std::vector<std::string> counts;
    for (int count = 1; count <= kMaxBuckets; ++count) counts.push_back(std::to_string(count));
    return counts;
  };
  Check(sample, name, "--regions", std::to_string(layout.buckets), bucket_counts,
        [](const auto& row, const auto& count) { return !row.key.Misplaced(std::stoi(count)); });

  if (uses_cells || stated.cells) {
    Check(
        sample, name, "--cells", std::string(Name(layout.cells)),
        [] { return std::vector<std::string>{"classic", "lean"}; },
        [](const auto& row, const auto& cells) { return Name(row.cells) == cells; });
  }
  if (stated.zone) {
    std::erase_if(sample, [](const SampledRow& row) { return !row.instant_millis; });
    Check(sample, name, "--timezone", layout.zone.name(), Zone::Names,
          [](const auto& row, const auto& zone) {
            return row.instant_millis == Zone(zone).ToEpochSeconds(row.key.call.time) * 1000;
          });
  }
}

}  // namespace calllog
