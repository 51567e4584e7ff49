// The newest calls. HBase's gateways scan only forwards, so each bucket is searched by halving.

#include <algorithm>
#include <mutex>

#include "base/parallel.h"
#include "call_table/call_table.h"

namespace calllog {
namespace {

// At least `count` of a bucket's last time rows, if it has so many. Of a second with more calls
// than a page holds, any may be given.
std::vector<Row> LastRows(Table& companion, ScanRequest range, const std::string& bucket,
                          size_t count, LocalTime latest) {
  range.limit = 4 * count;
  const auto rows_since = [&](LocalTime time) {
    range.start = bucket;
    AppendCompactTime(time, range.start);
    return companion.Scan(range);
  };
  Page too_many = rows_since(kEarliestTime);
  if (too_many.last) return std::move(too_many.rows);
  Page too_few;
  RowKey key;
  for (LocalTime early = kEarliestTime, late = latest + 1; late - early > 1;) {
    if (ParseKey(too_many.rows.back().key, RowKind::kTime, key))
      early = std::clamp(key.call.time - 1, early, late - 2);
    const LocalTime middle = early + (late - early) / 2;
    Page page = rows_since(middle);
    if (page.last && page.rows.size() >= count) return std::move(page.rows);
    (page.last ? late : early) = middle;
    (page.last ? too_few : too_many) = std::move(page);
  }
  std::erase_if(too_many.rows, [&](const Row& row) {
    return !too_few.rows.empty() && row.key >= too_few.rows.front().key;
  });
  std::ranges::move(too_few.rows, std::back_inserter(too_many.rows));
  return std::move(too_many.rows);
}

}  // namespace

std::vector<Record> CallTable::Newest(size_t count, LocalTime latest) {
  const auto rules = erasure_rules();
  const std::vector<ScanRequest> ranges = TimeRanges({.to = latest}, layout_.buckets);
  std::vector<Record> records;
  std::mutex mutex;
  InParallel(ranges.size(), scan_threads(), [&](size_t bucket) {
    RowKey key;
    for (const Row& row : LastRows(companion_.table(), ranges[bucket],
                                   BucketPrefix(static_cast<int>(bucket)), count, latest)) {
      if (!ParseKey(row.key, RowKind::kTime, key) || rules->Covers(key.call)) continue;
      RecordSet set;
      set.Add(row);
      const std::lock_guard lock(mutex);
      set.ForEach(
          [&](std::string_view fields) { records.push_back({key.call, std::string(fields)}); });
    }
  });
  std::ranges::sort(records, std::greater(), [](const Record& record) {
    return std::tie(record.call.time, record.call.caller, record.call.callee, record.call.seconds,
                    record.fields);
  });
  if (records.size() > count) records.resize(count);
  return records;
}

}  // namespace calllog
