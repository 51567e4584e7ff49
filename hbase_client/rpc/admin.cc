#include "hbase_client/rpc/admin.h"

#include <algorithm>
#include <thread>

namespace calllog::rpc {
namespace {

using Kind = Failure::Kind;
using Pairs = google::protobuf::RepeatedPtrField<pb::Pair>;

Properties FromPairs(const Pairs& pairs) {
  Properties properties;
  for (const pb::Pair& pair : pairs) properties[pair.name()] = pair.value();
  return properties;
}

void AddPairs(const Properties& properties, Pairs& pairs) {
  for (const auto& [name, value] : properties) {
    pb::Pair& pair = *pairs.Add();
    pair.set_name(name);
    pair.set_value(value);
  }
}

void SetFamily(const std::string& name, const FamilySchema& settings, pb::Family& family) {
  family.set_name(name);
  AddPairs(settings.attributes, *family.mutable_attributes());
  AddPairs(settings.configuration, *family.mutable_configuration());
}

}  // namespace

void SetName(const TableName& table, pb::TableName& message) {
  message.set_space(table.space());
  message.set_qualifier(table.qualifier());
}

std::optional<Schema> Admin::Describe() {
  pb::DescriptorsRequest request;
  SetName(table_, *request.add_tables());
  pb::Descriptors found;
  try {
    Ask("GetTableDescriptors", request, found);
  } catch (const RemoteException& exception) {
    if (IsDenial(exception.what())) return std::nullopt;
    throw;
  }
  if (found.tables().empty())
    throw CallFailed(Kind::kHbase, "the table is being created or deleted");
  Schema schema;
  for (const pb::Family& family : found.tables(0).families()) {
    schema.families[family.name()] = {FromPairs(family.attributes()),
                                      FromPairs(family.configuration())};
  }
  for (const pb::Pair& pair : found.tables(0).attributes())
    schema.ReadAttribute(pair.name(), pair.value());
  return schema;
}

void Admin::Create(const Schema& schema) {
  pb::CreateNamespaceRequest space;
  space.mutable_space()->set_name(table_.space());
  try {
    if (table_.space() != "default") RunProcedure("CreateNamespace", space);
  } catch (const RemoteException& exception) {
    // After a denial it may exist all the same.
    if (!exception.Is("NamespaceExistException") && !IsDenial(exception.what())) throw;
  }

  pb::CreateTableRequest request;
  SetName(table_, *request.mutable_table()->mutable_table());
  for (const auto& [name, settings] : schema.families) {
    SetFamily(name, settings, *request.mutable_table()->add_families());
  }
  for (const std::string& key : schema.split_keys) request.add_split_keys(key);
  try {
    RunProcedure("CreateTable", request);
  } catch (const RemoteException& exception) {
    if (!exception.Is("TableExistsException")) throw;
  }
}

// The call replaces the whole family.
void Admin::Configure(const std::string& family, const Properties& configuration) {
  std::optional<Schema> schema = Describe();
  if (!schema) throw NeedsOperator("changing {} takes the right CREATE on it", table_.ToString());
  FamilySchema& settings = schema->families.at(family);
  for (const auto& [key, value] : configuration) settings.configuration[key] = value;
  pb::ModifyFamilyRequest request;
  SetName(table_, *request.mutable_table());
  SetFamily(family, settings, *request.mutable_family());
  RunProcedure("ModifyColumn", request);
}

void Admin::Ask(std::string_view method, const Message& request, Message& response) {
  cluster_.Run(master_, {"MasterService", method, request, response, timeout_});
}

// The master answers before the work is done.
void Admin::RunProcedure(std::string_view method, const Message& request) {
  constexpr uint32_t kRunning = 1;
  pb::Number procedure;
  Ask(method, request, procedure);
  pb::ProcedureResult result;
  for (const auto deadline = Clock::now() + timeout_; Clock::now() < deadline;) {
    Ask("getProcedureResult", procedure, result);
    if (result.has_failure()) throw RemoteException(result.failure().exception());
    if (result.state() != kRunning) return;
    std::this_thread::sleep_for(Millis(25));
  }
  throw CallFailed(Kind::kSilence, fmt::format("the master has not finished {} in time", method));
}

}  // namespace calllog::rpc
