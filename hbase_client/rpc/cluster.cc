#include "hbase_client/rpc/cluster.h"

#include <algorithm>
#include <utility>

namespace calllog::rpc {
namespace {

using Kind = Failure::Kind;

constexpr Millis kGreetingTime(5000);  // for what a server answers from its memory

Address AddressOf(const pb::Server& server) {
  return {server.host(), static_cast<int>(server.port())};
}

// What a server that has never answered may be instead.
std::string_view Doubts(const Endpoint& master) {
  return master.scheme == Endpoint::Scheme::kRpc
             ? "is this the RPC port of a master? Write hbase+rpcs:// for one that needs TLS, and "
               "hbase:// for a Thrift gateway"
             : "is this the RPC port of a master with TLS? Write hbase+rpc:// for one without it, "
               "and give --tls-cert-file if it asks for a certificate";
}

}  // namespace

void Region::Name(pb::RegionName& message) const {
  constexpr uint32_t kFullName = 1;
  message.set_type(kFullName);
  message.set_name(name);
}

CellBlock Cluster::Run(const Address& server, const Call& call) {
  try {
    return RunOnAChannel(server, call);
  } catch (const CallFailed& failure) {
    throw CallFailed(failure.kind(), fmt::format("{}: {}", server.ToString(), failure.what()));
  } catch (const NeedsOperator& failure) {
    throw CallFailed(Kind::kNeedsOperator,
                     fmt::format("{}: {}", server.ToString(), failure.what()));
  } catch (const RemoteException& exception) {
    if (exception.Is("Authentication is required")) {
      throw CallFailed(Kind::kNeedsOperator,
                       "it asks for Kerberos; give --kerberos or --kerberos-keytab");
    }
    if (!exception.Is("UnknownServiceException")) throw;
    throw CallFailed(Kind::kNeedsOperator,
                     fmt::format("{} is not a master of HBase 2.3 or later; an older HBase needs "
                                 "its Thrift gateway, as hbase://HOST:PORT",
                                 server.ToString()));
  }
}

CellBlock Cluster::RunOnAChannel(const Address& server, const Call& call) {
  const std::string key = fmt::format("{}/{}", server.ToString(), call.service);
  std::unique_ptr<Channel> channel;
  if (const std::lock_guard lock(mutex_); !idle_[key].empty()) {
    channel = std::move(idle_[key].back());
    idle_[key].pop_back();
  }
  for (bool was_idle = channel != nullptr;; was_idle = false) {
    try {
      if (!was_idle) {
        Endpoint endpoint = masters_.front();
        endpoint.address = server;
        channel = std::make_unique<Channel>(endpoint, call.service,
                                            std::min(call.timeout, kGreetingTime));
      }
      CellBlock cells = channel->Run(call);
      const std::lock_guard lock(mutex_);
      idle_[key].push_back(std::move(channel));
      return cells;
    } catch (const CallFailed& failure) {
      // Servers close idle connections as a matter of course.
      if (!was_idle || failure.kind() != Kind::kBrokenConnection) throw;
      const std::lock_guard lock(mutex_);
      idle_.erase(key);
    }
  }
}

void Cluster::AskMasters(std::string_view method, Message& response, Millis timeout) {
  std::string reasons;
  bool lasting = true;
  for (size_t first = last_to_answer_, i = 0; i < masters_.size(); ++i) {
    const size_t master = (first + i) % masters_.size();
    try {
      Run(masters_[master].address,
          {"ClientMetaService", method, pb::Empty(), response, std::min(timeout, kGreetingTime)});
      last_to_answer_ = master;
      return;
    } catch (const CallFailed& failure) {
      reasons += fmt::format("{}; ", failure.what());
      lasting &= failure.kind() == Kind::kNeedsOperator;
    } catch (const RemoteException& exception) {
      if (i + 1 == masters_.size()) throw;
      lasting = false;
    }
  }
  if (lasting) throw CallFailed(Kind::kNeedsOperator, reasons.substr(0, reasons.size() - 2));
  throw CallFailed(Kind::kHbase, reasons.append(Doubts(masters_.front())));
}

Region Cluster::FindMeta(Millis timeout) {
  pb::MetaLocations found;
  AskMasters("GetMetaRegionLocations", found, timeout);
  for (const pb::Location& location : found.locations()) {
    if (location.region().replica() == 0 && location.has_server()) {
      return {.name = "hbase:meta,,1", .server = AddressOf(location.server())};
    }
  }
  throw CallFailed(Kind::kHbase, "hbase:meta is not online");
}

Address Cluster::FindActiveMaster(Millis timeout) {
  pb::ActiveMaster found;
  AskMasters("GetActiveMaster", found, timeout);
  if (!found.has_server()) throw CallFailed(Kind::kHbase, "no master is active");
  return AddressOf(found.server());
}

// The scanner lives only during this call. If its lease ends all the same, the call is repeated.
void Cluster::Scan(const Region& region, const pb::Scan& scan, size_t pieces, Millis timeout,
                   std::vector<Row>& rows) {
  pb::ScanRequest request;
  region.Name(*request.mutable_region());
  *request.mutable_scan() = scan;
  request.set_handles_partials(true);
  request.set_handles_heartbeats(true);
  pb::ScanResponse response;
  for (uint64_t sequence = 0;; ++sequence) {
    request.set_sequence(sequence);
    request.set_results(static_cast<uint32_t>(pieces));
    request.set_close(pieces == 0);
    const CellBlock block =
        Run(region.server, {kRegionService, "Scan", request, response, timeout});
    if (pieces == 0) return;

    // A reply is short, or even empty, if the server has reached its limit of time or size.
    if (std::cmp_greater(response.cells_per_result_size(), pieces))
      ThrowMalformed("it has too many rows");
    std::string_view cells = block.bytes();
    for (const uint32_t count : response.cells_per_result()) {
      if (count == 0) ThrowMalformed("a row has no cells");
      rows.push_back(TakeRow(cells, count));
      --pieces;
    }
    if (!response.has_more_in_region())
      throw CallFailed(Kind::kHbase, "a scanner was closed early");
    if (!response.more() || !response.more_in_region()) return;  // the server has closed it
    request.clear_region();
    request.clear_scan();
    request.set_scanner(response.scanner());
  }
}

}  // namespace calllog::rpc
