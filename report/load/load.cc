#include "report/load/load.h"

#include <array>

#include "base/parallel.h"
#include "query/peer_ranking.h"
#include "report/load/snapshot.h"
#include "report/sqlite/table_filler.h"

namespace calllog {
namespace {

constexpr size_t kMonthSize = 7;
constexpr size_t kDaySize = 10;

struct Sources {
  const Snapshot& snapshot;
  const Contacts& contacts;
};

// Rows come in the order of each table's key, so filling is appending, and steps that group by a
// prefix of the key need not sort.

void LoadCalls(const Sources& sources, sqlite::Database& database) {
  database.Run(R"(
      CREATE TABLE calls (caller TEXT, time TEXT, callee TEXT, duration INTEGER, fields TEXT,
                          PRIMARY KEY (caller, time, callee, duration, fields)) WITHOUT ROWID;
      CREATE TABLE days (day TEXT PRIMARY KEY, calls INTEGER, seconds INTEGER) WITHOUT ROWID;
      CREATE TABLE buckets (bucket INTEGER PRIMARY KEY, row_count INTEGER);
      CREATE TABLE contacts (telephone TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID)");
  TableFiller calls(database, "calls");
  std::map<std::string, Totals> totals;
  std::string time;
  sources.snapshot.Read([&](const RecordView& view) {
    if (view.side != Side::kCaller) return;
    time.clear();
    AppendLongTime(view.call.time, time);
    calls << view.call.caller << time << view.call.callee << view.call.seconds
          << (view.fields.empty() ? std::string_view("{}") : view.fields);
    totals[time.substr(0, kDaySize)].Add(view.call);
  });
  calls.Finish();

  TableFiller days(database, "days");
  for (const auto& [name, total] : totals) days << name << total.calls << total.seconds;
  days.Finish();
  TableFiller buckets(database, "buckets");
  for (const auto& [bucket, rows] : sources.snapshot.rows_in_bucket()) buckets << bucket << rows;
  buckets.Finish();
  TableFiller contacts(database, "contacts");
  for (const auto& [number, name] : sources.contacts) contacts << number << name;
  contacts.Finish();
}

void LoadDaily(const Sources& sources, sqlite::Database& database) {
  database.Run(R"(
      CREATE TABLE daily (telephone TEXT, month TEXT, day TEXT, calls INTEGER, seconds INTEGER,
                          PRIMARY KEY (telephone, month, day)) WITHOUT ROWID;
      CREATE TABLE number_ids (id INTEGER PRIMARY KEY, telephone TEXT))");
  TableFiller daily(database, "daily");
  TableFiller ids(database, "number_ids");
  int64_t id = 0;
  std::string owner;
  cctz::civil_day day;
  Totals total;
  std::string time;
  const auto end_day = [&] {
    if (total.calls == 0) return;
    time.clear();
    AppendLongTime(day, time);
    const std::string_view text = time;
    daily << owner << text.substr(0, kMonthSize) << text.substr(0, kDaySize) << total.calls
          << total.seconds;
    total = {};
  };
  sources.snapshot.Read([&](const CallView& view) {
    if (cctz::civil_day(view.call.time) != day || view.owner() != owner) {
      end_day();
      if (view.owner() != owner) ids << ++id << view.owner();
      owner = view.owner();
      day = cctz::civil_day(view.call.time);
    }
    total.Add(view.call);
  });
  end_day();
  daily.Finish();
  ids.Finish();
}

void LoadPeers(const Sources& sources, sqlite::Database& database) {
  database.Run(R"(
      CREATE TABLE peers (telephone TEXT, peer_rank INTEGER, peer TEXT, calls INTEGER,
                          seconds INTEGER, PRIMARY KEY (telephone, peer_rank)) WITHOUT ROWID)");
  TableFiller peers(database, "peers");
  std::string owner;
  std::optional<PeerRanking> ranking(std::in_place);
  const auto end_owner = [&] {
    int rank = 0;
    ranking->Finish(SIZE_MAX, [&](std::string_view peer, const Totals& total) {
      peers << owner << ++rank << peer << total.calls << total.seconds;
    });
    ranking.emplace();
  };
  sources.snapshot.Read([&](const CallView& view) {
    if (view.owner() != owner) {
      end_owner();
      owner = view.owner();
    }
    ranking->Add(view);
  });
  end_owner();
  peers.Finish();
}

struct Loader {
  const char* name;  // not one that a step can have
  void (*load)(const Sources&, sqlite::Database&);
};

constexpr std::array<Loader, kLoadedFiles> kLoaders = {
    {{"_daily", LoadDaily}, {"_peers", LoadPeers}, {"_calls", LoadCalls}}};

}  // namespace

Attachments Load(const ReportInput& input, const std::filesystem::path& folder, const Stop& stop) {
  const Snapshot snapshot(input, folder / "_keys", stop);
  InParallel(kLoaders.size(), kLoaders.size(), [&](size_t i) {
    auto database = sqlite::Database::Build(folder / kLoaders.at(i).name, stop);
    database.Run("BEGIN");
    kLoaders.at(i).load({snapshot, input.contacts}, database);
    database.Run("COMMIT");
  });
  std::filesystem::remove_all(folder / "_keys");
  Attachments files;
  for (const Loader& loader : kLoaders) files[loader.name] = folder / loader.name;
  return files;
}

}  // namespace calllog
