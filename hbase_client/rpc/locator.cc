#include "hbase_client/rpc/locator.h"

#include "base/text.h"

namespace calllog::rpc {

using Kind = Failure::Kind;

// A table has one row with its state, and one for each region, under the region's name.
RegionMap RegionMap::FromMeta(const std::vector<Row>& rows) {
  RegionMap map{.exists = !rows.empty()};
  const Region* current = nullptr;
  for (const Row& row : rows) {
    for (const auto& [family, column, value] : row.cells) {
      if (family == "table" && column == "state") {
        constexpr uint64_t kDisabled = 1;
        pb::Number state;
        map.disabled = state.ParseFromString(value) && state.value() == kDisabled;
      } else if (family == "info" && column == "regioninfo") {
        pb::RegionInfo info;
        if (!value.starts_with("PBUF") || !info.ParseFromString(value.substr(4))) {
          ThrowMalformed("a region in hbase:meta cannot be read");
        }
        // Of the regions with one start, the newest comes last.
        if (info.split() || info.offline()) continue;
        current = &(map.by_start[info.start()] = {row.key, {info.start(), info.stop()}});
      } else if (family == "info" && column == "server" && current != nullptr &&
                 current->name == row.key) {
        const size_t colon = value.rfind(':');
        map.by_start[current->keys.start].server = {
            value.substr(0, colon), ParseNumber<int>(value.substr(colon + 1)).value_or(0)};
      }
    }
  }
  std::erase_if(map.by_start, [](const auto& entry) { return entry.second.server.port == 0; });
  return map;
}

const Region* RegionMap::Find(std::string_view key) const {
  const auto next = by_start.upper_bound(key);
  if (next == by_start.begin()) return nullptr;
  const Region& region = std::prev(next)->second;
  return region.keys.Holds(key) ? &region : nullptr;
}

void Locator::Connect() {
  if (const std::lock_guard lock(mutex_); meta_) return;
  FindMeta(cluster_.timeout());
}

Region Locator::FindMeta(Millis timeout) {
  Region meta = cluster_.FindMeta(timeout);
  const std::lock_guard lock(mutex_);
  meta_ = meta;
  return meta;
}

Locator::Map Locator::MapFor(std::string_view key, Millis timeout) {
  {
    const std::lock_guard lock(mutex_);
    const Region* region = map_->Find(key);
    if (region != nullptr && !failing_.contains(region->name)) return map_;
  }
  Map map = Reload(timeout);
  if (!map->exists) throw CallFailed(Kind::kNeedsOperator, "the table does not exist");
  if (map->disabled) throw CallFailed(Kind::kHbase, "the table is disabled");
  if (map->Find(key) == nullptr) throw CallFailed(Kind::kHbase, kRegionOffline);
  return map;
}

Locator::Map Locator::Reload(Millis timeout) {
  std::unique_lock lock(mutex_);
  const Region meta = meta_.value();
  lock.unlock();
  RegionMap map;
  try {
    map = ReadMeta(meta, timeout);
  } catch (const Error&) {
    const Region moved = FindMeta(timeout);
    if (moved.server == meta.server) throw;
    map = ReadMeta(moved, timeout);
  }
  lock.lock();
  std::erase_if(failing_, [&](const auto& entry) {
    const Region* now = map.Find(entry.second.start);
    return now != nullptr && now->name != entry.first;
  });
  return map_ = std::make_shared<RegionMap>(std::move(map));
}

RegionMap Locator::ReadMeta(const Region& meta, Millis timeout) {
  pb::Scan scan;
  scan.add_families()->set_name("info");
  scan.add_families()->set_name("table");
  scan.set_start(table_.ToString());
  scan.set_stop(table_.ToString() + " ,,");  // no character of a name sorts before the space
  std::vector<Row> rows;
  cluster_.Scan(meta, scan, INT32_MAX, timeout, rows);
  return RegionMap::FromMeta(rows);
}

Locator::Map Locator::Cached() const {
  const std::lock_guard lock(mutex_);
  return map_;
}

void Locator::Report(const Region& region, bool failed) {
  const std::lock_guard lock(mutex_);
  if (failed) {
    failing_[region.name] = region.keys;
  } else {
    failing_.erase(region.name);
  }
}

std::vector<KeyRange> Locator::Failing() const {
  const std::lock_guard lock(mutex_);
  std::vector<KeyRange> ranges;
  ranges.reserve(failing_.size());
  for (const auto& [name, keys] : failing_) ranges.push_back(keys);
  return ranges;
}

}  // namespace calllog::rpc
