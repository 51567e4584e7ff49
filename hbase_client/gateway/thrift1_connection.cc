#include <thrift1/Gateway.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "hbase_client/gateway/thrift_connection.h"
#include "hbase_client/remote/failure.h"

namespace calllog {
namespace {

std::vector<Cell> CellsOf(const thrift1::Result& result) {
  std::vector<Cell> cells;
  for (const auto& [column, value] : result.columns) {
    const size_t colon = column.find(':');
    cells.push_back({column.substr(0, colon), column.substr(colon + 1), value.value});
  }
  std::ranges::sort(cells);
  return cells;
}

class Thrift1Connection : public Connection {
 public:
  Thrift1Connection(const Link& link, const TableName& table)
      : link_(link), client_(link.protocol), table_(table.ToString()) {}

  void LimitWait(std::optional<Millis> limit) override { link_.limit_wait(limit); }

  // The list of tables would leave out those on which the user has no right.
  bool Exists() override { return !Regions().empty(); }

  Schema Describe() override {
    Schema schema{.hides_configuration = true};
    try {
      for (const std::string& family : Families()) schema.families[family] = {};
    } catch (const thrift1::IoError& error) {
      if (!IsDenial(error.message)) throw;
      schema.withheld = Schema::Withheld::kDenied;
    }
    for (const thrift1::RegionInfo& region : Regions()) {
      if (!region.start.empty()) schema.split_keys.push_back(region.start);
    }
    return schema;
  }

  void Create(const Schema& /*schema*/) override {
    if (!Exists())
      throw CannotAdminister("a Thrift1 gateway cannot split a table or store its layout");
  }

  void Configure(const std::string& /*family*/, const Properties& /*configuration*/) override {
    throw CannotAdminister("a Thrift1 gateway cannot store a table's layout");
  }

  size_t Put(RowBatch& rows, size_t first, size_t most, Durability durability) override {
    Check(durability);
    FillCall(rows, first, most, puts_, [](auto key, auto cells, thrift1::RowMutations& put) {
      put.row = key;
      put.mutations.resize(cells.size());
      for (size_t i = 0; i < cells.size(); ++i) {
        put.mutations[i].column.assign(cells[i].family).append(1, ':').append(cells[i].qualifier);
        put.mutations[i].value = cells[i].value;
      }
    });
    client_.mutateRows(table_, puts_, {});
    return puts_.size();
  }

  std::vector<Row> Get(std::span<const std::string> keys) override {
    std::vector<thrift1::Result> results;
    client_.getRows(results, table_, {keys.begin(), keys.end()}, {});
    // Rows that do not exist are left out.
    std::map<std::string_view, const thrift1::Result*> found;
    for (const thrift1::Result& result : results) found[result.row] = &result;
    std::vector<Row> rows;
    for (const std::string& key : keys) {
      Row& row = rows.emplace_back(Row{.key = key});
      if (const auto result = found.find(key); result != found.end()) {
        row.cells = CellsOf(*result->second);
      }
    }
    return rows;
  }

  std::vector<Row> Scan(const ScanRequest& request, size_t pieces) override {
    const auto limit = static_cast<int32_t>(pieces);
    thrift1::Scan scan;
    scan.__set_start(request.start);
    scan.__set_stop(request.stop);
    scan.__set_caching(limit);
    scan.__set_cacheBlocks(!IsBulkScan(request));
    scan.__set_cellsPerResult(kCellsPerPiece);
    if (!request.qualifier_prefix.empty()) scan.__set_filter(FilterFor(request.qualifier_prefix));
    if (!request.family.empty()) scan.__set_columns({request.family});
    // A scanner that a failure leaves open expires in the gateway.
    const int32_t scanner = client_.scannerOpenWithScan(table_, scan, {});
    std::vector<thrift1::Result> results;
    client_.scannerGetList(results, scanner, limit);
    client_.scannerClose(scanner);
    std::vector<Row> rows;
    rows.reserve(results.size());
    for (thrift1::Result& result : results) {
      rows.push_back({std::move(result.row), CellsOf(result)});
    }
    return rows;
  }

  void Delete(std::span<const std::string> keys, Durability durability) override {
    Check(durability);
    // A batch cannot name a whole row, only each of its families. Asking the table for those would
    // take the master, and the right CREATE.
    std::set<std::string> families;
    for (const Row& row : Get(keys)) {
      for (const Cell& cell : row.cells) families.insert(cell.family);
    }
    std::vector<thrift1::Mutation> whole_row;
    for (const std::string& family : families) {
      whole_row.emplace_back().isDelete = true;
      whole_row.back().column = family;
    }
    std::vector<thrift1::RowMutations> deletes(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      deletes[i].row = keys[i];
      deletes[i].mutations = whole_row;
    }
    client_.mutateRows(table_, deletes, {});
  }

 private:
  // This interface asks for the log by itself, but it cannot ask for more.
  static void Check(Durability durability) {
    if (durability == Durability::kFsync) throw NeedsOperator("--fsync needs a Thrift2 gateway");
  }

  std::vector<thrift1::RegionInfo> Regions() {
    std::vector<thrift1::RegionInfo> regions;
    client_.getTableRegions(regions, table_);
    return regions;
  }

  std::vector<std::string> Families() {
    std::map<std::string, thrift1::FamilyDescriptor> descriptors;
    client_.getColumnDescriptors(descriptors, table_);
    std::vector<std::string> families;
    families.reserve(descriptors.size());
    for (const auto& [name, unused] : descriptors) {
      families.push_back(name.substr(0, name.find(':')));
    }
    return families;
  }

  const Link link_;
  thrift1::GatewayClient client_;
  const std::string table_;
  std::vector<thrift1::RowMutations> puts_;
};

}  // namespace

std::unique_ptr<Connection> MakeThrift1Connection(const Link& link, const TableName& table) {
  return std::make_unique<Thrift1Connection>(link, table);
}

}  // namespace calllog
