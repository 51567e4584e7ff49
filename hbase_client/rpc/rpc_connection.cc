#include "hbase_client/rpc/rpc_connection.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "hbase_client/rpc/admin.h"
#include "hbase_client/rpc/multi.h"

namespace calllog::rpc {
namespace {

enum class MutationType : uint32_t { kPut = 2, kDelete = 3 };

pb::Mutation& Mutate(pb::Action& action, MutationType type, std::string_view key,
                     Durability durability) {
  constexpr uint32_t kSyncLog = 3;
  constexpr uint32_t kFsyncLog = 4;
  pb::Mutation& mutation = *action.mutable_mutation();
  mutation.set_row(key.data(), key.size());
  mutation.set_type(std::to_underlying(type));
  mutation.set_durability(durability == Durability::kFsync ? kFsyncLog : kSyncLog);
  return mutation;
}

void SetFilter(pb::Pair& filter, const std::string& name, const Message& message) {
  filter.set_name("org.apache.hadoop.hbase.filter." + name);
  filter.set_value(message.SerializeAsString());
}

pb::Scan ToScan(const ScanRequest& request) {
  constexpr uint64_t kReplyBytes = 4 << 20;
  constexpr uint32_t kPositionalReads = 2;  // for a stream, the server would open its files again
  constexpr uint32_t kAnyMayPass = 2;
  pb::Scan scan;
  scan.set_start(request.start);
  scan.set_stop(request.stop);
  scan.set_cache_blocks(!IsBulkScan(request));
  scan.set_cells_per_result(Connection::kCellsPerPiece);
  scan.set_reply_bytes(kReplyBytes);
  scan.set_read_type(kPositionalReads);
  if (!request.family.empty()) scan.add_families()->set_name(request.family);
  if (!request.qualifier_prefix.empty()) {
    // The first cell of each row shows that the row exists.
    pb::Named prefix;
    prefix.set_name(request.qualifier_prefix);
    pb::FilterList filters;
    filters.set_operation(kAnyMayPass);
    SetFilter(*filters.add_filters(), "FirstKeyOnlyFilter", pb::Empty());
    SetFilter(*filters.add_filters(), "ColumnPrefixFilter", prefix);
    SetFilter(*scan.mutable_filter(), "FilterList", filters);
  }
  return scan;
}

class RpcConnection : public Connection {
 public:
  RpcConnection(Cluster& cluster, Locator& locator, const TableName& table)
      : cluster_(cluster), locator_(locator), table_(table) {}

  void LimitWait(std::optional<Millis> limit) override {
    timeout_ = std::min(limit.value_or(cluster_.timeout()), cluster_.timeout());
  }

  bool Exists() override { return locator_.Reload(timeout_)->exists; }

  Schema Describe() override {
    if (auto schema = Admin(cluster_, table_, timeout_).Describe()) return *schema;
    Schema schema{.hides_configuration = true, .withheld = Schema::Withheld::kDenied};
    const Locator::Map map = locator_.Reload(timeout_);
    for (const auto& [start, region] : map->by_start) {
      if (!start.empty()) schema.split_keys.push_back(start);
    }
    return schema;
  }

  void Create(const Schema& schema) override {
    if (!Exists()) Admin(cluster_, table_, timeout_).Create(schema);
  }

  void Configure(const std::string& family, const Properties& configuration) override {
    Admin(cluster_, table_, timeout_).Configure(family, configuration);
  }

  // The call ends before the first row of another server. It also ends before a region that has
  // failed, since only the first row's region is looked up again.
  size_t Put(RowBatch& rows, size_t first, size_t most, Durability durability) override {
    constexpr size_t kMostRows = 500;  // larger calls cost a region server more for each row
    const Locator::Map map = locator_.MapFor(rows.key(first), timeout_);
    const std::vector<KeyRange> failing = locator_.Failing();
    std::vector<const Region*> regions = {map->Find(rows.key(first))};
    while (regions.size() < std::min({most, kMostRows, rows.size() - first})) {
      const std::string_view key = rows.key(first + regions.size());
      const Region* region = regions.back();
      if (!region->keys.Holds(key)) {
        region = map->Find(key);
        if (region == nullptr || region->server != regions.back()->server || AnyHolds(failing, key))
          break;
      }
      regions.push_back(region);
    }
    multi_.Clear();
    auto region = regions.begin();
    const size_t count = VisitCall(rows, first, regions.size(), [&](auto key, auto cells) {
      Mutate(multi_.Add(**region++), MutationType::kPut, key, durability)
          .set_cells(static_cast<int32_t>(cells.size()));
      for (const CellRef& cell : cells) AppendCell(key, cell, multi_.cells());
    });
    multi_.Run(cluster_, locator_, timeout_);
    return count;
  }

  std::vector<Row> Get(std::span<const std::string> keys) override {
    return ForEachKey(keys, [](const std::string& key, pb::Action& action) {
      action.mutable_get()->set_name(key);
    });
  }

  void Delete(std::span<const std::string> keys, Durability durability) override {
    ForEachKey(keys, [&](const std::string& key, pb::Action& action) {
      Mutate(action, MutationType::kDelete, key, durability);
    });
  }

  std::vector<Row> Scan(const ScanRequest& request, size_t pieces) override {
    pb::Scan scan = ToScan(request);
    std::vector<Row> rows;
    while (rows.size() < pieces) {
      const Region region = *locator_.MapFor(scan.start(), timeout_)->Find(scan.start());
      try {
        cluster_.Scan(region, scan, pieces - rows.size(), timeout_, rows);
      } catch (const Error&) {
        locator_.Report(region, /*failed=*/true);
        throw;
      }
      locator_.Report(region, /*failed=*/false);
      const std::string& end = region.keys.stop;
      if (end.empty() || (!request.stop.empty() && request.stop <= end)) break;
      scan.set_start(end);
    }
    return rows;
  }

 private:
  // Makes one call to each server that has any of the keys.
  std::vector<Row> ForEachKey(std::span<const std::string> keys,
                              const std::function<void(const std::string&, pb::Action&)>& fill) {
    Locator::Map map = locator_.Cached();
    const std::vector<KeyRange> failing = locator_.Failing();
    const auto unsure = std::ranges::find_if(keys, [&](const std::string& key) {
      return map->Find(key) == nullptr || AnyHolds(failing, key);
    });
    if (unsure != keys.end()) map = locator_.MapFor(*unsure, timeout_);

    std::map<Address, std::vector<std::pair<const Region*, size_t>>> by_server;
    for (size_t place = 0; place < keys.size(); ++place) {
      const Region* region = map->Find(keys[place]);
      if (region == nullptr) throw CallFailed(Failure::Kind::kHbase, kRegionOffline);
      by_server[region->server].emplace_back(region, place);
    }
    std::vector<Row> rows(keys.size());
    for (auto& [server, actions] : by_server) {
      std::ranges::sort(actions);
      multi_.Clear();
      for (const auto& [region, place] : actions) fill(keys[place], multi_.Add(*region));
      auto action = actions.begin();
      for (Row& row : multi_.Run(cluster_, locator_, timeout_))
        rows[action++->second] = std::move(row);
    }
    return rows;
  }

  Cluster& cluster_;
  Locator& locator_;
  const TableName& table_;
  Millis timeout_ = cluster_.timeout();
  Multi multi_;
};

}  // namespace

std::unique_ptr<Connection> Connect(Cluster& cluster, Locator& locator, const TableName& table) {
  locator.Connect();
  return std::make_unique<RpcConnection>(cluster, locator, table);
}

}  // namespace calllog::rpc
