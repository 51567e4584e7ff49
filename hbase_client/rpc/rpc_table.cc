#include "hbase_client/rpc/rpc_table.h"

#include <deque>
#include <map>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "hbase_client/remote/remote_table.h"
#include "hbase_client/rpc/admin.h"
#include "hbase_client/rpc/rpc_connection.h"

namespace calllog::rpc {
namespace {

using Kind = Failure::Kind;

Failure ClassifyRpcError(const std::exception_ptr& exception, const TableName& table) {
  try {
    std::rethrow_exception(exception);
  } catch (const CallFailed& failure) {
    // The pool would repeat the call at once for a broken connection, as the cluster has done.
    const bool broken = failure.kind() == Kind::kBrokenConnection;
    return {broken ? Kind::kHbase : failure.kind(), Printable(failure.what())};
  } catch (const RemoteException& remote) {
    return Failure::OfHbaseMessage(remote.what(), table);
  } catch (const NeedsOperator& error) {
    return {Kind::kNeedsOperator, error.what()};
  } catch (const Unavailable& error) {
    return {Kind::kHbase, error.what()};
  }
}

// The rows of a batch that go to one server. Each lane of a batch can have a thread of its own.
class Lane : public RowBatch {
 public:
  Lane(RowBatch& batch, std::mutex& mutex) : batch_(batch), mutex_(mutex) {}

  void Add(size_t row) { rows_.push_back(static_cast<uint32_t>(row)); }

  size_t size() const override { return rows_.size(); }
  std::string_view key(size_t row) const override { return batch_.key(rows_[row]); }

  std::span<const CellRef> cells(size_t row) override {
    const std::lock_guard lock(mutex_);
    const std::span<const CellRef> cells = batch_.cells(rows_[row]);
    copies_.resize(cells.size());
    cells_.clear();
    for (size_t i = 0; i < cells.size(); ++i) {
      copies_[i].family = cells[i].family;
      copies_[i].qualifier = cells[i].qualifier;
      copies_[i].value = cells[i].value;
      cells_.push_back(copies_[i].ref());
    }
    return cells_;
  }

 private:
  RowBatch& batch_;
  std::mutex& mutex_;
  std::vector<uint32_t> rows_;
  std::vector<Cell> copies_;
  std::vector<CellRef> cells_;
};

// What all connections to one table share.
struct Session {
  Session(const std::vector<Endpoint>& masters, TableName name)
      : table(std::move(name)), cluster(masters) {}

  const TableName table;
  Cluster cluster;
  Locator locator{cluster, table};
};

Backend BackendOf(const std::vector<Endpoint>& masters, const std::shared_ptr<Session>& session) {
  std::string name = masters.front().Url();
  for (const Endpoint& master : std::span(masters).subspan(1))
    name += ',' + master.address.ToString();
  const auto dial = [session] {
    return Connect(session->cluster, session->locator, session->table);
  };
  return {{{name, dial}},
          [session](const auto& exception) { return ClassifyRpcError(exception, session->table); }};
}

class RpcTable : public RemoteTable, public Regions {
 public:
  RpcTable(const std::vector<Endpoint>& masters, const std::shared_ptr<Session>& session,
           bool fsync, Retrier& retrier)
      : RemoteTable(BackendOf(masters, session), fsync, retrier),
        table_(session->table),
        cluster_(session->cluster),
        locator_(session->locator) {}

  void Put(RowBatch& rows) override {
    constexpr size_t kMostThreads = 16;
    std::mutex mutex;
    std::deque<Lane> lanes = LanesOf(rows, mutex);
    if (lanes.size() < 2) {
      lanes.clear();
      RemoteTable::Put(rows);
      return;
    }
    // Only this thread waits for a failing server, and only when all others have their rows.
    std::vector<size_t> done(lanes.size());
    InParallel(lanes.size(), kMostThreads,
               [&](size_t lane) { Retrier::TryOnce([&] { PutFrom(lanes[lane], done[lane]); }); });
    for (size_t lane = 0; lane < lanes.size(); ++lane) PutFrom(lanes[lane], done[lane]);
  }

  Regions* regions() override { return this; }

  std::vector<KeyRange> Failing() override { return locator_.Failing(); }

  KeyRange Around(std::string_view key) override {
    KeyRange keys;
    pool().Run([&](Connection& /*connected*/) { keys = RegionOf(key).keys; });
    return keys;
  }

  bool Load(const std::string& path, std::string_view family, std::string_view first,
            std::string_view last) override {
    constexpr int kMostRefusals = 3;
    bool fits = false;
    int refusals = 0;
    pool().Run([&](Connection& /*connected*/) {
      const Region region = RegionOf(first);
      fits = region.keys.Holds(last);
      if (!fits) return;
      // Until it has succeeded, the next try must look at hbase:meta again.
      locator_.Report(region, /*failed=*/true);
      if (!LoadInto(region, path, family)) {
        // HBase answers in the same way when the region is splitting, and for any other cause.
        throw CallFailed(++refusals < kMostRefusals ? Kind::kHbase : Kind::kNeedsOperator,
                         fmt::format("the region server {} has not loaded {}; check that it can "
                                     "read this path, and see its log",
                                     region.server.ToString(), path));
      }
      locator_.Report(region, /*failed=*/false);
    });
    return fits;
  }

 private:
  Region RegionOf(std::string_view key) {
    return *locator_.MapFor(key, cluster_.timeout())->Find(key);
  }

  std::deque<Lane> LanesOf(RowBatch& rows, std::mutex& mutex) const {
    const Locator::Map map = locator_.Cached();
    std::deque<Lane> lanes;
    std::map<Address, Lane*> by_server;
    const Region* region = nullptr;
    Lane* lane = nullptr;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (region == nullptr || !region->keys.Holds(rows.key(row))) {
        region = map->Find(rows.key(row));
        Lane*& known = by_server[region != nullptr ? region->server : Address()];
        if (known == nullptr) known = &lanes.emplace_back(rows, mutex);
        lane = known;
      }
      lane->Add(row);
    }
    return lanes;
  }

  bool LoadInto(const Region& region, const std::string& path, std::string_view family) {
    const auto ask = [&](std::string_view method, const Message& request, Message& response) {
      cluster_.Run(region.server, {kRegionService, method, request, response, cluster_.timeout()});
    };
    pb::PrepareLoadRequest prepare;
    SetName(table_, *prepare.mutable_table());
    region.Name(*prepare.mutable_region());
    pb::Named token;
    ask("PrepareBulkLoad", prepare, token);

    pb::CleanUpLoadRequest clean_up;
    clean_up.set_token(token.name());
    region.Name(*clean_up.mutable_region());

    pb::LoadRequest load;
    region.Name(*load.mutable_region());
    pb::Pair& file = *load.add_files();
    file.set_name(std::string(family));
    file.set_value(path);
    load.set_assign_sequence(true);
    load.mutable_file_system_token();
    load.set_token(token.name());
    load.set_copy(true);  // so the call can be repeated when its answer is lost
    pb::Number loaded;
    pb::Empty nothing;
    ask("BulkLoadHFile", load, loaded);
    ask("CleanupBulkLoad", clean_up, nothing);
    return loaded.value() != 0;
  }

  const TableName& table_;
  Cluster& cluster_;
  Locator& locator_;
};

}  // namespace
}  // namespace calllog::rpc

namespace calllog {

std::unique_ptr<Table> OpenRpcTable(const std::vector<Endpoint>& masters, const TableName& name,
                                    bool fsync, Retrier& retrier) {
  return std::make_unique<rpc::RpcTable>(masters, std::make_shared<rpc::Session>(masters, name),
                                         fsync, retrier);
}

}  // namespace calllog
