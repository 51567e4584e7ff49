#include <thrift/TApplicationException.h>
#include <thrift2/Gateway.h>

#include <algorithm>
#include <utility>

#include "hbase_client/gateway/thrift_connection.h"
#include "hbase_client/remote/failure.h"

namespace calllog {
namespace {

using apache::thrift::TApplicationException;

Row ToRow(std::string key, std::vector<thrift2::ColumnValue>& cells) {
  Row row{.key = std::move(key)};
  row.cells.reserve(cells.size());
  for (thrift2::ColumnValue& cell : cells) {
    row.cells.push_back({std::move(cell.family), std::move(cell.qualifier), std::move(cell.value)});
  }
  return row;
}

thrift2::FamilyDescriptor ToDescriptor(const std::string& name, const FamilySchema& settings) {
  thrift2::FamilyDescriptor family;
  family.name = name;
  family.__set_attributes(settings.attributes);
  family.__set_configuration(settings.configuration);
  return family;
}

thrift2::Durability::type ToThrift(Durability durability) {
  return durability == Durability::kFsync ? thrift2::Durability::FSYNC_WAL
                                          : thrift2::Durability::SYNC_WAL;
}

template <typename Request>
std::vector<Request> OnePerKey(std::span<const std::string> keys) {
  std::vector<Request> requests(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) requests[i].row = keys[i];
  return requests;
}

class Thrift2Connection : public Connection {
 public:
  Thrift2Connection(const Link& link, const TableName& table)
      : link_(link), client_(link.protocol), table_(table.ToString()) {
    name_.__set_space(table.space());
    name_.qualifier = table.qualifier();
  }

  void LimitWait(std::optional<Millis> limit) override { link_.limit_wait(limit); }

  bool Exists() override {
    bool exists = false;
    return Administers([&] { exists = client_.tableExists(name_); }) ? exists : !Regions().empty();
  }

  Schema Describe() override {
    thrift2::TableDescriptor descriptor;
    try {
      if (!Administers([&] { client_.getTableDescriptor(descriptor, name_); })) {
        return DescribeByRegions(Schema::Withheld::kNo);
      }
    } catch (const thrift2::IoError& error) {
      if (!IsDenial(error.message)) throw;
      return DescribeByRegions(Schema::Withheld::kDenied);
    }
    Schema schema;
    for (const thrift2::FamilyDescriptor& family : descriptor.families) {
      schema.families[family.name] = {family.attributes, family.configuration};
    }
    for (const auto& [key, value] : descriptor.attributes) schema.ReadAttribute(key, value);
    return schema;
  }

  void Create(const Schema& schema) override {
    if (Exists()) return;
    if (!Administers([&] { client_.tableExists(name_); })) {
      throw CannotAdminister("Thrift2 gateways before HBase 2.2 cannot create tables");
    }
    if (link_.framed)
      throw CannotAdminister("a framed gateway would corrupt the table's split keys");

    thrift2::NamespaceDescriptor space;
    space.name = name_.space;
    try {
      CreateUnless([&] { return NamespaceExists(); }, [&] { client_.createNamespace(space); });
    } catch (const thrift2::IoError& error) {
      // It may exist all the same: HBase lists a namespace only to its administrators.
      if (!IsDenial(error.message)) throw;
    }

    thrift2::TableDescriptor descriptor;
    descriptor.name = name_;
    descriptor.__isset.families = true;
    for (const auto& [name, settings] : schema.families) {
      descriptor.families.push_back(ToDescriptor(name, settings));
    }
    CreateUnless([&] { return client_.tableExists(name_); },
                 [&] { client_.createTable(descriptor, schema.split_keys); });
  }

  // The call replaces the whole family. Its attributes hold all of HBase's own settings as text.
  void Configure(const std::string& family, const Properties& configuration) override {
    Schema schema = Describe();
    if (schema.withheld == Schema::Withheld::kDenied) {
      throw NeedsOperator("changing {} takes the right CREATE on it", table_);
    }
    if (schema.hides_configuration) {
      throw CannotAdminister("Thrift2 gateways before HBase 2.2 cannot change tables");
    }
    if (link_.framed) throw CannotAdminister("a framed gateway would corrupt the table's settings");
    FamilySchema& settings = schema.families.at(family);
    for (const auto& [key, value] : configuration) settings.configuration[key] = value;
    client_.modifyColumnFamily(name_, ToDescriptor(family, settings));
  }

  size_t Put(RowBatch& rows, size_t first, size_t most, Durability durability) override {
    FillCall(rows, first, most, puts_, [&](auto key, auto cells, thrift2::Put& put) {
      put.row = key;
      put.__set_durability(ToThrift(durability));
      put.cells.resize(cells.size());
      for (size_t i = 0; i < cells.size(); ++i) {
        put.cells[i].family = cells[i].family;
        put.cells[i].qualifier = cells[i].qualifier;
        put.cells[i].value = cells[i].value;
      }
    });
    client_.putMultiple(table_, puts_);
    return puts_.size();
  }

  std::vector<Row> Get(std::span<const std::string> keys) override {
    std::vector<thrift2::Result> results;
    client_.getMultiple(results, table_, OnePerKey<thrift2::Get>(keys));
    std::vector<Row> rows;
    rows.reserve(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) rows.push_back(ToRow(keys[i], results.at(i).cells));
    return rows;
  }

  // The scan has no limit of its own: HBase miscounts rows that come in pieces, and would end
  // early.
  std::vector<Row> Scan(const ScanRequest& request, size_t pieces) override {
    const auto limit = static_cast<int32_t>(pieces);
    thrift2::Scan scan;
    scan.__set_start(request.start);
    scan.__set_stop(request.stop);
    scan.__set_caching(limit);
    scan.__set_cacheBlocks(!IsBulkScan(request));
    scan.__set_cellsPerResult(kCellsPerPiece);
    if (!request.qualifier_prefix.empty()) scan.__set_filter(FilterFor(request.qualifier_prefix));
    if (!request.family.empty()) {
      scan.__isset.columns = true;
      scan.columns.emplace_back().family = request.family;
    }
    std::vector<thrift2::Result> results;
    client_.getScannerResults(results, table_, scan, limit);
    std::vector<Row> rows;
    rows.reserve(results.size());
    for (thrift2::Result& result : results) {
      rows.push_back(ToRow(std::move(result.row), result.cells));
    }
    return rows;
  }

  void Delete(std::span<const std::string> keys, Durability durability) override {
    std::vector<thrift2::Delete> deletes = OnePerKey<thrift2::Delete>(keys);
    for (thrift2::Delete& row : deletes) row.__set_durability(ToThrift(durability));
    std::vector<thrift2::Delete> always_empty;
    client_.deleteMultiple(always_empty, table_, deletes);
  }

 private:
  // False where the gateway has no administration calls, of which `call` makes one.
  static bool Administers(const auto& call) {
    try {
      call();
      return true;
    } catch (TApplicationException& error) {
      if (error.getType() != TApplicationException::UNKNOWN_METHOD) throw;
      return false;
    }
  }

  bool NamespaceExists() {
    std::vector<thrift2::NamespaceDescriptor> spaces;
    client_.listNamespaceDescriptors(spaces);
    return std::ranges::contains(spaces, name_.space, &thrift2::NamespaceDescriptor::name);
  }

  // A lost race fails like anything else, so only a second look tells them apart.
  static void CreateUnless(const auto& exists, const auto& create) {
    try {
      if (!exists()) create();
    } catch (const thrift2::IoError&) {
      if (!exists()) throw;
    }
  }

  std::vector<thrift2::RegionLocation> Regions() {
    std::vector<thrift2::RegionLocation> locations;
    client_.getAllRegionLocations(locations, table_);
    return locations;
  }

  Schema DescribeByRegions(Schema::Withheld withheld) {
    Schema schema{.hides_configuration = true, .withheld = withheld};
    for (const thrift2::RegionLocation& location : Regions()) {
      if (!location.region.start.empty()) schema.split_keys.push_back(location.region.start);
    }
    return schema;
  }

  const Link link_;
  thrift2::GatewayClient client_;
  const std::string table_;
  thrift2::Name name_;
  std::vector<thrift2::Put> puts_;
};

}  // namespace

std::unique_ptr<Connection> MakeThrift2Connection(const Link& link, const TableName& table) {
  return std::make_unique<Thrift2Connection>(link, table);
}

}  // namespace calllog
