#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hbase_client/rpc/cluster.h"

namespace calllog::rpc {

// A table as hbase:meta showed it at one moment. While regions split or merge, it can have holes.
struct RegionMap {
  // From the rows that hbase:meta has for one table.
  static RegionMap FromMeta(const std::vector<Row>& rows);

  // Null in a hole.
  const Region* Find(std::string_view key) const;

  bool exists = false;
  bool disabled = false;
  std::map<std::string, Region, std::less<>> by_start;
};

// Knows where the regions of one table are. It reads hbase:meta again only for a region that has
// failed, so the others stay usable while hbase:meta or the masters are down. For any number of
// threads. It throws as Cluster does.
class Locator {
 public:
  using Map = std::shared_ptr<const RegionMap>;

  Locator(Cluster& cluster, TableName table) : cluster_(cluster), table_(std::move(table)) {}

  // Makes sure that a master has answered once.
  void Connect();

  // A map in which `key` has a region.
  Map MapFor(std::string_view key, Millis timeout);
  Map Reload(Millis timeout);
  // It asks no server, and may be empty.
  Map Cached() const;

  // Tells how the last call to a region has ended.
  void Report(const Region& region, bool failed);
  std::vector<KeyRange> Failing() const;

 private:
  RegionMap ReadMeta(const Region& meta, Millis timeout);
  Region FindMeta(Millis timeout);

  Cluster& cluster_;
  const TableName table_;

  mutable std::mutex mutex_;
  std::optional<Region> meta_;
  Map map_ = std::make_shared<RegionMap>();
  std::map<std::string, KeyRange> failing_;  // by name
};

}  // namespace calllog::rpc
