#include "maintenance/verify.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "call_table/crosscheck.h"
#include "maintenance/purge.h"
#include "maintenance/row_validator.h"

namespace calllog {
namespace {

constexpr std::array kMissingRowFaults = {Fault::kNoCallerRow, Fault::kNoMirror, Fault::kNoTimeRow};

// The rows of one call, as they are now.
struct CallRowsNow {
  struct OfKind {
    bool exists() const { return !row.cells.empty() || !old_rows.empty(); }

    Row row;  // under the right key; without cells if it is missing
    std::vector<Row> old_rows;
    RecordSet records;
  };

  bool Agree() const {
    return std::ranges::all_of(
        kinds, [&](const OfKind& of) { return of.exists() && of.records == records; });
  }

  // Null if the call has been purged meanwhile.
  const std::string* AnyKey() const {
    const auto of = std::ranges::find_if(kinds, &OfKind::exists);
    if (of == kinds.end()) return nullptr;
    return of->row.cells.empty() ? &of->old_rows.front().key : &of->row.key;
  }

  void Add(RowKind kind, Row row, bool canonical) {
    OfKind& of = kinds.at(static_cast<size_t>(kind));
    const RecordSet intact = RowValidator::IntactRecords(row);
    of.records.Add(intact);
    records.Add(intact);
    if (canonical) {
      of.row = std::move(row);
    } else if (!row.cells.empty()) {
      of.old_rows.push_back(std::move(row));
    }
  }

  Call call;
  std::vector<OfKind> kinds;  // by RowKind
  RecordSet records;
};

// The first scan checks each row by itself. Then the rows of each suspect call are read together.
class Verifier {
 public:
  Verifier(CallTable& table, const VerifySettings& settings)
      : table_(table),
        settings_(settings),
        selection_{
            .period = settings.period,
            .time_rows = settings.unfinished_time_view || table.time_view() == TimeView::kReady,
            .all_cells = true},
        crosscheck_(table, selection_) {
    for (int bucket = 0; bucket < table.layout().buckets; ++bucket)
      findings_.rows_in_bucket[bucket] = 0;
  }

  Findings Run() {
    table_.ScanRows(selection_, [this](RowStream& rows) { CheckRows(rows); });
    crosscheck_.ForEachSuspect([this](auto suspects) { CheckCalls(suspects); });
    if (settings_.repair && findings_.count(Fault::kErased) > 0) {
      findings_.repaired_rows += DeleteErasedRows(table_, settings_.period);
    }
    return std::move(findings_);
  }

 private:
  void Report(Fault fault, const std::string& key) {
    const std::lock_guard lock(mutex_);
    findings_.Add(fault, key);
  }

  void CheckRows(RowStream& rows) {
    RowValidator validator(table_);
    std::map<int, uint64_t> rows_in_bucket;
    while (const StoredRow* stored = rows.Next()) {
      const auto& [status, kind, key, canonical, row] = *stored;
      if (status != StoredRow::Status::kLive) {
        Report(status == StoredRow::Status::kErased ? Fault::kErased : Fault::kNotACall, row->key);
        continue;
      }
      if (kind != RowKind::kTime) ++rows_in_bucket[key.bucket];
      crosscheck_.Add(*stored);
      if (!canonical && key.Misplaced(table_.layout().buckets)) Report(Fault::kWrongSalt, row->key);
      if (key.spelling != KeySpelling()) Report(Fault::kOldSpelling, row->key);
      if (validator.HasClassicCells(*row)) Report(Fault::kClassicCells, row->key);
      if (validator.CellsAreRight(*row, kind, key.call, key.spelling)) continue;
      Report(Fault::kWrongCells, row->key);
      if (settings_.repair) crosscheck_.Flag(key.call);
    }
    const std::lock_guard lock(mutex_);
    for (const auto& [bucket, count] : rows_in_bucket) findings_.rows_in_bucket[bucket] += count;
  }

  void CheckCalls(std::span<const Crosscheck::Suspect> suspects) {
    std::vector<CallRowsNow> calls = Fetch(suspects);
    if (!graced_ && !std::ranges::all_of(calls, &CallRowsNow::Agree)) {
      GiveWritersTheirGrace();
      calls = Fetch(suspects);
    }
    for (const CallRowsNow& rows : calls) {
      for (size_t kind = 0; kind < rows.kinds.size(); ++kind) {
        const CallRowsNow::OfKind& of = rows.kinds[kind];
        if (!of.exists()) {
          Report(kMissingRowFaults.at(kind), *rows.AnyKey());
        } else if (of.records != rows.records) {
          Report(Fault::kMissingRecord, of.row.key);
        }
      }
    }
    if (settings_.repair) Repair(calls);
  }

  // A writer stores a call's rows one after another. All suspects were seen before this.
  void GiveWritersTheirGrace() {
    graced_ = true;
    if (table_.MayHaveOtherWriters()) {
      log::Info("some calls lack a row; looking again after {:g} s (--grace)",
                Seconds(settings_.grace));
      Stop().Sleep(settings_.grace);
    }
    table_.Refresh();
  }

  // Without the calls that a purge is deleting, or has deleted.
  std::vector<CallRowsNow> Fetch(std::span<const Crosscheck::Suspect> suspects) {
    const auto rules_before = table_.erasure_rules();
    const size_t kinds = selection_.time_rows ? 3 : 2;
    std::vector<CallRowsNow> calls;
    for (const auto& suspect : suspects)
      calls.push_back({suspect.call, std::vector<CallRowsNow::OfKind>(kinds)});
    for (size_t kind = 0; kind < kinds; ++kind)
      FetchRows(suspects, static_cast<RowKind>(kind), calls);
    const auto rules_after = table_.erasure_rules();
    std::erase_if(calls, [&](const CallRowsNow& rows) {
      return rows.AnyKey() == nullptr || rules_before->Covers(rows.call) ||
             rules_after->Covers(rows.call);
    });
    return calls;
  }

  void FetchRows(std::span<const Crosscheck::Suspect> suspects, RowKind kind,
                 std::vector<CallRowsNow>& calls) {
    std::vector<std::string> keys;
    std::vector<std::pair<CallRowsNow*, bool>> places;  // with whether the key is canonical
    for (size_t i = 0; i < suspects.size(); ++i) {
      keys.push_back(KeyOf(suspects[i].call, kind, table_.layout().buckets));
      places.emplace_back(&calls[i], true);
      for (const Crosscheck::Sighting& row : suspects[i].rows) {
        if (row.kind != kind || row.canonical) continue;
        keys.push_back(row.key);
        places.emplace_back(&calls[i], false);
      }
    }
    std::vector<Row> rows = table_.Fetch(kind, keys);
    for (size_t i = 0; i < rows.size(); ++i)
      places[i].first->Add(kind, std::move(rows[i]), places[i].second);
  }

  void Repair(const std::vector<CallRowsNow>& calls) {
    RowValidator validator(table_);
    RecordList records;
    std::vector<Row> foreign_cells;
    std::vector<std::string> old_keys;
    for (const CallRowsNow& rows : calls) {
      const uint64_t repaired_before = findings_.repaired_rows;
      for (size_t i = 0; i < rows.kinds.size(); ++i) {
        const auto kind = static_cast<RowKind>(i);
        const CallRowsNow::OfKind& of = rows.kinds[i];
        const bool right = of.exists() && of.old_rows.empty() && of.records == rows.records &&
                           validator.CellsAreRight(of.row, kind, rows.call);
        if (!right) ++findings_.repaired_rows;
        for (const Row& old : of.old_rows) {
          old_keys.push_back(old.key);
          foreign_cells.push_back({of.row.key, validator.ForeignCells(old, kind, rows.call)});
        }
      }
      if (findings_.repaired_rows == repaired_before) continue;
      rows.records.ForEach([&](std::string_view fields) { records.Add(rows.call, fields); });
    }
    std::erase_if(foreign_cells, [](const Row& row) { return row.cells.empty(); });
    table_.PutForeignCells(foreign_cells);
    table_.Write(records.all());
    table_.Delete(RowKind::kCaller, old_keys);
  }

  CallTable& table_;
  const VerifySettings& settings_;
  const RowSelection selection_;
  Crosscheck crosscheck_;
  bool graced_ = false;

  std::mutex mutex_;
  Findings findings_;
};

}  // namespace

Findings Verify(CallTable& table, const VerifySettings& settings) {
  return Verifier(table, settings).Run();
}

}  // namespace calllog
