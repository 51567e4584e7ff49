#include "call_table/look_up.h"

#include <algorithm>
#include <set>
#include <utility>

namespace calllog {
namespace {

constexpr size_t kPageRows = 1000;

std::set<int> BucketsToScan(int count, bool old_keys, const std::string& number,
                            const Period& period) {
  std::set<int> buckets;
  if (old_keys) {
    // A mirror may lie under its caller's salt, which can be any.
    for (int bucket = 0; bucket < count; ++bucket) buckets.insert(bucket);
  }
  const cctz::civil_month last(period.to);
  for (cctz::civil_month month(period.from); month <= last && std::ssize(buckets) < count;
       ++month) {
    buckets.insert(BucketOf(number, month, count));
  }
  return buckets;
}

}  // namespace

LookUp::LookUp(Table& table, const Layout& layout, bool old_keys, const std::string& number,
               const Period& period, std::shared_ptr<const ErasureRules> erased)
    : period_(period), erased_(std::move(erased)) {
  for (const int bucket : BucketsToScan(layout.buckets, old_keys, number, period)) {
    const std::string prefix = OwnerPrefix(bucket, number);
    std::string first = prefix;
    std::string last = prefix;
    AppendCompactTime(period.from, first);
    AppendCompactTime(period.to, last);
    // In each year, times in the long spelling sort before all compact ones.
    if (old_keys) first.resize(prefix.size() + 4);
    const ScanRequest range{.start = first,
                            .stop = PrefixEnd(last),
                            .qualifier_prefix = std::string(kFieldsPrefix),
                            .limit = kPageRows};
    cursors_.push_back({Scanner(table, range), kEarliestTime});
  }
}

std::optional<RecordView> LookUp::Next() {
  if (ready_.empty() && !TakeNextCall()) return std::nullopt;
  RecordView record = std::move(ready_.back());
  ready_.pop_back();
  return record;
}

bool LookUp::TakeNextCall() {
  while (!cursors_.empty()) {
    const auto lowest = std::ranges::min_element(cursors_, {}, &Cursor::floor);
    if (!pending_.empty() && pending_.begin()->first.call.time < lowest->floor) break;
    Advance(lowest);
  }
  if (pending_.empty()) return false;
  const auto call = pending_.extract(pending_.begin());
  call.mapped().ForEach(
      [&](std::string_view fields) { ready_.push_back({call.key(), std::string(fields)}); });
  std::ranges::reverse(ready_);
  return true;
}

void LookUp::Advance(std::vector<Cursor>::iterator cursor) {
  const Row* row = cursor->scanner.Next();
  if (row == nullptr) {
    cursors_.erase(cursor);
  } else if (ParseKey(row->key, key_)) {
    const LocalTime time = key_.call.time;
    cursor->floor = key_.spelling.long_time ? LocalTime(cctz::civil_year(time)) : time;
    if (period_.Contains(time) && !erased_->Covers(key_.call)) pending_[key_].Add(*row);
  }
}

}  // namespace calllog
