#include "hbase_client/shell.h"

#include <fmt/format.h>

namespace calllog::shell {
namespace {

std::string FamilySettings(std::string_view family, const FamilySchema& settings) {
  std::string text = fmt::format("{{NAME => '{}'", family);
  for (const auto& [key, value] : settings.attributes) {
    text += fmt::format(", {} => '{}'", key, value);
  }
  std::vector<std::string> pairs;
  for (const auto& [key, value] : settings.configuration) {
    pairs.push_back(fmt::format("'{}' => '{}'", key, value));
  }
  return text + fmt::format(", CONFIGURATION => {{{}}}}}", fmt::join(pairs, ", "));
}

}  // namespace

std::string CreateNamespace(const TableName& table) {
  if (table.space() == "default") return "";
  return fmt::format("create_namespace '{}' rescue nil  # it may exist\n", table.space());
}

std::string Create(const TableName& table, const Schema& schema) {
  std::string command = fmt::format("create '{}'", table.ToString());
  for (const auto& [family, settings] : schema.families) {
    command += ", " + FamilySettings(family, settings);
  }
  return command + fmt::format(", SPLITS => ['{}']\n", fmt::join(schema.split_keys, "', '"));
}

std::string Configure(const TableName& table, std::string_view family,
                      const Properties& configuration) {
  return fmt::format("alter '{}', {}\n", table.ToString(),
                     FamilySettings(family, {.configuration = configuration}));
}

std::string Put(const TableName& table, const Row& row) {
  std::string commands;
  for (const Cell& cell : row.cells) {
    commands += fmt::format("put '{}', '{}', '{}:{}', '{}'\n", table.ToString(), row.key,
                            cell.family, cell.qualifier, cell.value);
  }
  return commands;
}

}  // namespace calllog::shell
