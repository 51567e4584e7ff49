#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "hbase_client/rpc/channel.h"
#include "hbase_client/table.h"

namespace calllog::rpc {

struct Region {
  void Name(pb::RegionName& message) const;

  std::string name;
  KeyRange keys;
  Address server;
};

// The servers of one HBase, and idle channels to them. For any number of threads. Each method tries
// once. It throws RemoteException, or CallFailed with the server's address.
class Cluster {
 public:
  explicit Cluster(std::vector<Endpoint> masters) : masters_(std::move(masters)) {}

  Millis timeout() const { return masters_.front().timeout; }

  CellBlock Run(const Address& server, const Call& call);

  // These two ask the given masters in turn. A backup master can answer too.
  Region FindMeta(Millis timeout);
  Address FindActiveMaster(Millis timeout);

  // Appends up to `pieces` results of a scan to `rows`. Returns fewer only at the end of the scan's
  // range in this region. A row may come in several pieces.
  void Scan(const Region& region, const pb::Scan& scan, size_t pieces, Millis timeout,
            std::vector<Row>& rows);

 private:
  CellBlock RunOnAChannel(const Address& server, const Call& call);
  void AskMasters(std::string_view method, Message& response, Millis timeout);

  const std::vector<Endpoint> masters_;
  std::atomic<size_t> last_to_answer_ = 0;

  std::mutex mutex_;
  std::map<std::string, std::vector<std::unique_ptr<Channel>>> idle_;  // by server and service
};

inline constexpr std::string_view kRegionService = "ClientService";

}  // namespace calllog::rpc
