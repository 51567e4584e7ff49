#include "call_table/row_scan.h"

#include <algorithm>
#include <deque>
#include <iterator>

#include "base/parallel.h"
#include "base/sorter.h"
#include "hbase_client/scanner.h"
#include "rowkey/cells.h"

namespace calllog {
namespace {

constexpr size_t kWholeRowsPerPage = 2000;
constexpr size_t kSortBytes = size_t{32} << 20;

// Streams the rows of sorted keys, and leaves out those that do not exist.
class Fetcher {
 public:
  Fetcher(Table& table, const Sorter& keys) : table_(table), keys_(keys) {}

  const Row* Next() {
    while (next_ == rows_.size()) {
      std::vector<std::string> keys;
      while (const auto key = keys.size() < kWholeRowsPerPage ? keys_.Next() : std::nullopt) {
        keys.emplace_back(*key);
      }
      if (keys.empty()) return nullptr;
      rows_ = table_.Get(keys);
      std::erase_if(rows_, [](const Row& row) { return row.cells.empty(); });
      next_ = 0;
    }
    return &rows_[next_++];
  }

 private:
  Table& table_;
  Sorter::Reader keys_;
  std::vector<Row> rows_;
  size_t next_ = 0;
};

}  // namespace

const StoredRow* RowStream::Next() {
  using Status = StoredRow::Status;
  RowKey& key = stored_.key;
  while ((stored_.row = source_()) != nullptr) {
    const std::string& text = stored_.row->key;
    const bool parsed = time_rows_ ? ParseKey(text, RowKind::kTime, key) : ParseKey(text, key);
    stored_.kind = time_rows_ ? RowKind::kTime : RowKindOf(key.side);
    stored_.canonical = parsed && key.Canonical(buckets_);
    // Only calllog writes time rows, so they have no old spellings.
    if (!parsed || (time_rows_ && !stored_.canonical)) {
      stored_.status = Status::kNotACall;
      return &stored_;
    }
    if (!period_.Contains(key.call.time)) continue;
    stored_.status = erased_.Covers(key.call) ? Status::kErased : Status::kLive;
    return &stored_;
  }
  return nullptr;
}

std::vector<ScanRequest> TimeRanges(const Period& period, int buckets) {
  std::vector<ScanRequest> ranges;
  for (int bucket = 0; bucket < buckets; ++bucket) {
    std::string first = BucketPrefix(bucket);
    std::string last = first;
    AppendCompactTime(period.from, first);
    AppendCompactTime(period.to, last);
    ranges.push_back({.start = first, .stop = PrefixEnd(last)});
  }
  return ranges;
}

void RowScan::ScanTimeRows(const StreamVisitor& visit) const {
  ScanRanges(companion, TimeRanges(selection.period, buckets), visit);
}

// Keys outside every bucket fall to the nearest one.
void RowScan::ScanMainRows(const StreamVisitor& visit) const {
  std::vector<ScanRequest> ranges(static_cast<size_t>(buckets));
  for (size_t next = 1; next < ranges.size(); ++next) {
    ranges[next - 1].stop = ranges[next].start = BucketEnd(static_cast<int>(next) - 1);
  }
  for (ScanRequest& range : ranges) {
    if (selection.all_cells) {
      range.limit = kWholeRowsPerPage;
    } else {
      range.qualifier_prefix = std::string(kFieldsPrefix);
    }
  }
  ScanRanges(main, std::move(ranges), visit);
}

void RowScan::ScanRanges(Table& table, std::vector<ScanRequest> ranges,
                         const StreamVisitor& visit) const {
  if (threads > ranges.size() && !selection.whole_buckets) {
    const size_t parts = (threads + ranges.size() - 1) / ranges.size();
    for (const ScanRequest& bucket : std::exchange(ranges, {})) {
      std::ranges::move(SplitRange(table, bucket, parts), std::back_inserter(ranges));
    }
  }
  InParallel(ranges.size(), threads, [&](size_t range) {
    Scanner scanner(table, ranges[range]);
    RowStream stream([&] { return scanner.Next(); }, &table == &companion, selection.period,
                     buckets, erased);
    visit(stream);
  });
}

void RowScan::FetchMainRows(const StreamVisitor& visit) const {
  std::deque<Sorter> keys;  // by bucket
  for (int bucket = 0; bucket < buckets; ++bucket) {
    keys.emplace_back("", kSortBytes / static_cast<size_t>(buckets));
  }
  ScanTimeRows([&](RowStream& rows) {
    while (const StoredRow* row = rows.Next()) {
      if (row->status == StoredRow::Status::kNotACall) continue;
      for (const Side side : {Side::kCaller, Side::kCallee}) {
        const CallView view{row->key.call, side};
        keys[static_cast<size_t>(BucketOf(view.owner(), view.call.time, buckets))].Add(
            KeyOf(view.call, RowKindOf(side), buckets));
      }
    }
  });
  InParallel(keys.size(), threads, [&](size_t bucket) {
    keys[bucket].Finish();
    Fetcher fetcher(main, keys[bucket]);
    RowStream stream([&] { return fetcher.Next(); }, /*time_rows=*/false, selection.period, buckets,
                     erased);
    visit(stream);
  });
}

}  // namespace calllog
