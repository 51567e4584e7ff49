#include "report/engines/spark_engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/text.h"
#include "report/engines/spark_session.h"
#include "report/sqlite/csv_table.h"
#include "report/sqlite/table_filler.h"

namespace calllog {

const EmbeddedFiles& SparkLoadFiles();

namespace {

using Json = SparkJob::Json;
using sqlite::Quoted;

constexpr const char* kLoad = "_load";  // not a name that a step can have

// Behind a gateway, Spark finds HBase through its own hbase-site.xml. So it does with Kerberos,
// which HBase's client of release 2.6 fails to use when it starts from the masters.
std::map<std::string, std::string> HbaseSettings(const StoreSettings& store) {
  if (store.embedded() || store.kerberos.enabled()) return {};
  const std::vector<Endpoint> endpoints = ParseEndpoints(store.location);
  if (!endpoints.front().is_master()) return {};
  std::vector<std::string> masters;
  masters.reserve(endpoints.size());
  for (const Endpoint& master : endpoints) masters.push_back(master.address.ToString());
  return {
      {"spark.hadoop.hbase.client.registry.impl", "org.apache.hadoop.hbase.client.MasterRegistry"},
      {"spark.hadoop.hbase.masters", fmt::format("{}", fmt::join(masters, ","))}};
}

// Spark's processes have other working directories.
std::string Absolute(const std::string& place) {
  return place.contains(":/") ? place
                              : std::filesystem::absolute(place).lexically_normal().string();
}

// The small tables that the load starts from.
sqlite::Database SmallInputs(const ReportInput& input) {
  auto database = sqlite::Database::InMemory();
  database.Run(
      "CREATE TABLE contacts (telephone TEXT, name TEXT);"
      "CREATE TABLE erased (hash TEXT, from_time TEXT, to_time TEXT)");
  TableFiller contacts(database, "contacts");
  for (const auto& [number, name] : input.contacts) contacts << number << name;
  contacts.Finish();
  TableFiller erased(database, "erased");
  const auto rules = input.table.erasure_rules();
  for (const ErasureRule& rule : rules->all()) {
    erased << rule.number_hash << LongTime(rule.period.from) << LongTime(rule.period.to);
  }
  erased.Finish();
  return database;
}

class SparkEngine : public Engine {
 public:
  SparkEngine(SparkSettings settings, std::filesystem::path folder, std::string encoding,
              const Stop& stop)
      : settings_(std::move(settings)),
        folder_(std::move(folder)),
        encoding_(std::move(encoding)),
        stop_(stop) {}

  void Load(const ReportInput& input) override {
    job_.emplace(settings_.arguments, HbaseSettings(input.table.settings().store), stop_);
    job_->Ask({{"do", "begin"}, {"warehouse", Absolute(settings_.warehouse)}});

    const Step step{.name = kLoad,
                    .sql_file = "spark_load.sql",
                    .sql = std::string(SparkLoadFiles().at("spark_load.sql"))};
    SparkSession session(*job_, step);
    const sqlite::Database small = SmallInputs(input);
    for (const char* table : {"contacts", "erased"}) session.Import(small, table);
    session.Ask(RequestToRead(input));
    session.RunSql({{"from_time", LongTime(input.period.from)},
                    {"to_time", LongTime(std::min(input.period.to, input.latest))},
                    {"buckets", int64_t{input.table.layout().buckets}}});
    tables_[kLoad] = session.tables();
  }

  sqlite::Values Run(const Step& step, const std::vector<std::string>& after,
                     const sqlite::Values& parameters) override {
    std::map<std::string, SparkTables> seen;  // in the order in which SQLite looks for a name
    {
      const std::lock_guard lock(mutex_);
      seen[kLoad] = tables_.at(kLoad);
      for (const std::string& name : after) seen[name] = tables_.at(name);
    }
    SparkSession session(*job_, step);
    for (const auto& [name, tables] : seen) session.See(tables);
    for (const auto& [table, path] : step.csv_tables) {
      const std::filesystem::path file = folder_ / (step.name + ".csv");
      std::filesystem::remove(file);
      auto scratch = sqlite::Database::Build(file, stop_);
      LoadCsvTable(path, encoding_, table, scratch, stop_);
      session.Import(scratch, table);
    }
    for (const std::string& table : step.keep) {
      std::vector<SparkTable> holders;
      for (const auto& [name, tables] : seen) {
        if (tables.contains(Lower(table))) holders.push_back(tables.at(Lower(table)));
      }
      CheckOneHolder(step, table, holders.size());
      session.Keep(Lower(table), holders.front(), /*will_change=*/!step.sql.empty());
    }
    sqlite::Values captured = session.RunSql(parameters);
    const std::lock_guard lock(mutex_);
    tables_[step.name] = session.tables();
    return captured;
  }

  std::filesystem::path Collect(const Step& last, const std::vector<std::string>& wanted) override {
    std::filesystem::path file = folder_ / last.name;
    auto report = sqlite::Database::Build(file, stop_);
    report.Run("BEGIN");
    for (const auto& [name, table] : tables_.at(last.name)) {
      if (std::ranges::contains(wanted, name, Lower)) Copy(name, table, report);
    }
    report.Run("COMMIT");
    job_->Ask(RequestAboutWarehouse("check", last));
    return file;
  }

  void Deliver(const Step& last) override { job_->Ask(RequestAboutWarehouse("deliver", last)); }

 private:
  Json RequestToRead(const ReportInput& input) const {
    if (!settings_.day_folders.empty()) {
      const auto day = [](LocalTime time) { return LongTime(time).substr(0, 10); };
      return {{"do", "read-days"},
              {"folder", Absolute(settings_.day_folders)},
              {"from", day(input.period.from)},
              {"to", day(input.period.to)}};
    }
    const bool by_time = input.table.ReadsByTime(input.period);
    const TableName& main = input.table.settings().name;
    Json ranges = Json::array();
    for (const ScanRequest& range : by_time ? TimeRanges(input.period, input.table.layout().buckets)
                                            : std::vector<ScanRequest>(1)) {
      ranges.push_back({{"start", range.start}, {"stop", range.stop}});
    }
    return {{"do", "read-hbase"},
            {"table", (by_time ? Companion::NameFor(main) : main).ToString()},
            {"time_rows", by_time},
            {"ranges", ranges}};
  }

  Json RequestAboutWarehouse(const char* action, const Step& last) const {
    Json databases = Json::object();
    for (const auto& [name, table] : tables_.at(last.name)) databases[name] = table.database;
    return {{"do", action}, {"tables", databases}};
  }

  void Copy(const std::string& name, const SparkTable& table, sqlite::Database& report) {
    Json select = {
        {"do", "sql"},
        {"session", kLoad},
        {"most_rows", 0},
        {"sql", fmt::format("SELECT * FROM {}.{}", Quoted(table.database), Quoted(name))}};
    if (table.definition.empty()) {
      const Json shape = job_->Ask(select);
      std::vector<std::string> columns;
      columns.reserve(shape["columns"].size());
      for (size_t i = 0; i < shape["columns"].size(); ++i) {
        columns.push_back(Quoted(shape["columns"][i].get<std::string>()) + ' ' +
                          shape["types"][i].get<std::string>());
      }
      report.Run(fmt::format("CREATE TABLE {} ({})", Quoted(name), fmt::join(columns, ", ")));
    }
    report.Run(table.definition);

    // In the order of the key, rows are only appended.
    std::vector<std::string> key;
    report.Query("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", {name},
                 [&](const auto& column) { key.push_back(Quoted(column.text(0))); });
    if (!key.empty())
      select["sql"] =
          fmt::format("{} ORDER BY {}", select["sql"].get<std::string>(), fmt::join(key, ", "));
    select.erase("most_rows");
    TableFiller filler(report, name);
    job_->Ask(select, [&](const Json& row) {
      for (const Json& value : row) filler.Add(FromSpark(value));
    });
    filler.Finish();
    report.Run(table.indexes);
  }

  const SparkSettings settings_;
  const std::filesystem::path folder_;
  const std::string encoding_;
  const Stop& stop_;
  std::optional<SparkJob> job_;
  std::mutex mutex_;
  std::map<std::string, SparkTables> tables_;  // of the steps that are done
};

}  // namespace

void SparkSettings::Check(const StoreSettings& store) const {
  if (warehouse.empty())
    throw UsageError("--engine spark needs --warehouse, a folder for its tables");
  if (store.embedded() && day_folders.empty()) {
    throw UsageError(
        "Spark cannot read the embedded store; run calllog export --out FOLDER first, and give "
        "--day-folders FOLDER");
  }
}

std::unique_ptr<Engine> MakeSparkEngine(const SparkSettings& settings,
                                        const std::filesystem::path& folder,
                                        const std::string& encoding, const Stop& stop) {
  return std::make_unique<SparkEngine>(settings, folder, encoding, stop);
}

}  // namespace calllog
