#include "hbase_client/scanner.h"

#include <deque>
#include <set>
#include <utility>

#include "base/text.h"

namespace calllog {

Scanner::Scanner(Table& table, ScanRequest request)
    : table_(&table), request_(std::move(request)) {}

Row* Scanner::Next() {
  if (next_ == page_.rows.size()) {
    if (page_.last) return nullptr;
    page_.rows.clear();
    page_ = table_->Scan(request_);
    next_ = 0;
    if (page_.rows.empty()) return nullptr;
    request_.start = page_.rows.back().key + '\0';
  }
  return &page_.rows[next_++];
}

std::string PrefixEnd(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!end.empty()) end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
  return end;
}

std::optional<std::string> FirstKey(Table& table, ScanRequest range) {
  range.limit = 2;  // a gateway needs a second request to know that one row is whole
  Page page = table.Scan(range);
  return page.rows.empty() ? std::nullopt : std::optional(std::move(page.rows.front().key));
}

// Walks the tree of key prefixes level by level, with one short scan for each branch.
void FindRows(Table& table, std::span<const std::string> keys, ScanRequest request,
              const std::function<void(size_t, const Row&)>& visit) {
  constexpr size_t kScannedRowsPerGet = 8;  // about what one row of a Get costs
  const size_t worth_a_page = request.limit / kScannedRowsPerGet;
  size_t next = 0;
  for (bool dense = true; dense && keys.size() - next > worth_a_page;) {
    request.start = keys[next];
    request.stop = keys.back() + '\0';
    const Page page = table.Scan(request);
    const size_t first = next;
    for (const Row& row : page.rows) {
      while (keys[next] < row.key) ++next;
      if (keys[next] == row.key) visit(next++, row);
    }
    if (page.last) return;
    dense = (next - first) * kScannedRowsPerGet >= page.rows.size();
  }
  if (next == keys.size()) return;
  for (const Row& row : table.Get(keys.subspan(next))) {
    if (!row.cells.empty()) visit(next, row);
    ++next;
  }
}

std::vector<ScanRequest> SplitRange(Table& table, const ScanRequest& range, size_t parts) {
  constexpr size_t kMostLevels = 24;
  const size_t common = SharedBytes(range.start, range.stop);
  std::set<std::string> cuts;
  std::deque<std::string> prefixes = {range.start.substr(0, common)};
  for (; !prefixes.empty() && cuts.size() + 1 < parts; prefixes.pop_front()) {
    const std::string& prefix = prefixes.front();
    ScanRequest rest = range;
    rest.start = std::max(range.start, prefix + '\0');
    for (bool first = true; !rest.start.empty(); first = false) {
      const auto key = FirstKey(table, rest);
      if (!key || !key->starts_with(prefix)) break;
      const std::string branch = key->substr(0, prefix.size() + 1);
      if (!first) cuts.insert(branch);
      if (branch.size() < common + kMostLevels) prefixes.push_back(branch);
      rest.start = PrefixEnd(branch);
    }
  }
  std::vector<ScanRequest> ranges = {range};
  for (const std::string& cut : cuts) {
    ranges.back().stop = cut;
    ranges.emplace_back(range).start = cut;
  }
  return ranges;
}

}  // namespace calllog
