#pragma once

#include <optional>
#include <string>

#include "hbase_client/rpc/cluster.h"

namespace calllog::rpc {

void SetName(const TableName& table, pb::TableName& message);

// Asks the active master about one table. See Connection for the methods, and Cluster for what
// they throw.
class Admin {
 public:
  // The references must outlive it.
  Admin(Cluster& cluster, const TableName& table, Millis timeout)
      : cluster_(cluster),
        table_(table),
        timeout_(timeout),
        master_(cluster.FindActiveMaster(timeout)) {}

  // Nothing if the user may not see the descriptor.
  std::optional<Schema> Describe();
  void Create(const Schema& schema);
  void Configure(const std::string& family, const Properties& configuration);

 private:
  void Ask(std::string_view method, const Message& request, Message& response);
  void RunProcedure(std::string_view method, const Message& request);

  Cluster& cluster_;
  const TableName& table_;
  const Millis timeout_;
  const Address master_;
};

}  // namespace calllog::rpc
