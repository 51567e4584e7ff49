// The HBase shell's commands for what a gateway cannot do. Texts must hold no quote or backslash.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "hbase_client/row.h"
#include "hbase_client/schema.h"

namespace calllog {

// Only HBase's shell can do the next step.
class NeedsShell : public Error {
 public:
  NeedsShell(std::string_view reason, std::string commands)
      : Error("{}; run this in the HBase shell, and then run calllog again:", reason),
        commands_(std::make_shared<std::string>(std::move(commands))) {}

  const std::string& commands() const { return *commands_; }

 private:
  std::shared_ptr<const std::string> commands_;
};

namespace shell {

// Each is zero or more whole lines.
std::string CreateNamespace(const TableName& table);
std::string Create(const TableName& table, const Schema& schema);
std::string Configure(const TableName& table, std::string_view family,
                      const Properties& configuration);
std::string Put(const TableName& table, const Row& row);

}  // namespace shell
}  // namespace calllog
