#include "call_table/call_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/parallel.h"

namespace calllog {

size_t CallTable::Write(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck) {
  MarkFurtherFields(records);
  const auto put = [&](Records kept) {
    stuck != nullptr && main_->regions() != nullptr ? PutWhatFlows(kept, *stuck) : PutAllRows(kept);
  };
  const size_t erased = WriteUnlessErased(records, put, stuck);
  ConfirmLayoutAfterAPause();
  return erased;
}

void CallTable::MarkFurtherFields(Records records) {
  if (HasFurtherFields() || std::ranges::none_of(records, &PackedRecord::has_fields)) return;
  CreateCompanion();
  companion_.MarkFurtherFields();
}

void CallTable::PutAllRows(Records records) {
  const bool had_time_view = time_view() != TimeView::kOff;
  observed_.Put(records);
  // An upgrade that began meanwhile may have scanned past these rows.
  if (!had_time_view && time_view() != TimeView::kOff) {
    PutRows(companion_.table(), records, RowKind::kTime, layout_);
  }
}

void CallTable::PutWhatFlows(Records records, std::vector<PackedRecord>& stuck) {
  std::vector<PackedRecord> flowing(records.begin(), records.end());
  MoveStuck(flowing, stuck);
  while (!Retrier::TryOnce([&] { PutAllRows(flowing); })) {
    const size_t tried = flowing.size();
    MoveStuck(flowing, stuck);
    if (flowing.size() < tried) continue;
    stuck.insert(stuck.end(), flowing.begin(), flowing.end());  // no region is to blame
    return;
  }
}

// Moves each record that has a row in a failing region.
void CallTable::MoveStuck(std::vector<PackedRecord>& records, std::vector<PackedRecord>& stuck) {
  Record record;
  for (const RowKind kind : {RowKind::kTime, RowKind::kCaller, RowKind::kMirror}) {
    const std::vector<KeyRange> failing = TableOf(kind).regions()->Failing();
    if (failing.empty()) continue;
    std::erase_if(records, [&](PackedRecord packed) {
      packed.UnpackInto(record);
      if (!AnyHolds(failing, KeyOf(record.call, kind, layout_.buckets))) return false;
      stuck.push_back(packed);
      return true;
    });
  }
}

size_t CallTable::WriteTimeRows(std::vector<PackedRecord> records) {
  return WriteUnlessErased(records, [this](Records kept) {
    PutRows(companion_.table(), kept, RowKind::kTime, layout_);
  });
}

size_t CallTable::WriteUnlessErased(std::vector<PackedRecord>& records,
                                    const std::function<void(Records)>& put,
                                    std::vector<PackedRecord>* stuck) {
  const auto rules = erasure_rules();
  const size_t left_out = rules->TakeCovered(records).size();
  if (!records.empty()) put(records);

  // A purge that began meanwhile may have scanned past these rows.
  const auto newer_rules = erasure_rules();
  if (newer_rules == rules) return left_out;
  const std::vector<Call> erased = newer_rules->TakeCovered(records);
  if (stuck != nullptr) newer_rules->TakeCovered(*stuck);
  DeleteCalls(erased);
  return left_out + erased.size();
}

void CallTable::DeleteCalls(std::span<const Call> calls) {
  for (const RowKind kind : {RowKind::kMirror, RowKind::kCaller, RowKind::kTime}) {
    Delete(kind, KeysOf(calls, kind));
  }
}

// To replace a table, one must let its writers fail or find them idle. Asking at every write would
// burden HBase's master.
void CallTable::ConfirmLayoutAfterAPause() {
  constexpr Millis kIdle(10'000);
  const uint64_t retries = retrier_.retries();
  const bool paused =
      retries != retries_at_last_write_ || Clock::now() - last_write_.load() > kIdle;
  if ((paused || layout_in_doubt_) && LayoutChanged()) {
    throw Error(
        "{} was recreated with another layout; start again, and run calllog verify --repair "
        "for the rows that were just written",
        settings_.Shown());
  }
  retries_at_last_write_ = retries;
  last_write_ = Clock::now();
}

// An upgrade stores the layout first, and moves old keys last.
bool CallTable::MayHoldOldKeys() {
  const TimeView view = time_view();
  return view == TimeView::kBuilding || (inherited_ && view == TimeView::kOff);
}

std::vector<std::optional<RecordSet>> CallTable::RecordsIn(RowKind kind,
                                                           std::span<const std::string> keys) {
  std::vector<std::optional<RecordSet>> records(keys.size());
  const ScanRequest cells{.family = std::string(FamilyOf(kind)),
                          .qualifier_prefix = std::string(kFieldsPrefix)};
  FindRows(TableOf(kind), keys, cells,
           [&](size_t key, const Row& row) { records[key].emplace().Add(row); });
  return records;
}

LookUp CallTable::LookUp(const std::string& number, const Period& period, bool erased_too) {
  return {*main_, layout_, MayHoldOldKeys(),
          number, period,  erased_too ? std::make_shared<ErasureRules>() : erasure_rules()};
}

void CallTable::Refresh() {
  main_->Refresh();
  companion_.table().Refresh();
  companion_.Expire();
}

void CallTable::ScanRows(const RowSelection& selection, const StreamVisitor& visit) {
  const auto rules = erasure_rules();
  const RowScan scan{*main_, companion_.table(), selection,
                     *rules, layout_.buckets,    settings_.scan_threads};
  if (selection.main_rows) {
    ReadsByTime(selection.period) ? scan.FetchMainRows(visit) : scan.ScanMainRows(visit);
  }
  if (selection.time_rows) scan.ScanTimeRows(visit);
}

Scanner CallTable::ScanPrefix(const std::string& prefix, size_t page_rows) {
  return {*main_, {.start = prefix, .stop = PrefixEnd(prefix), .limit = page_rows}};
}

std::vector<std::string> CallTable::KeysOf(std::span<const Call> calls, RowKind kind) const {
  std::vector<std::string> keys;
  keys.reserve(calls.size());
  for (const Call& call : calls) keys.push_back(KeyOf(call, kind, layout_.buckets));
  return keys;
}

std::vector<Row> CallTable::Fetch(RowKind kind, std::span<const std::string> keys) {
  return TableOf(kind).Get(keys);
}

void CallTable::Delete(RowKind kind, std::span<const std::string> keys) {
  if (keys.empty() || (kind == RowKind::kTime && time_view() == TimeView::kOff)) return;
  TableOf(kind).Delete(keys);
}

void CallTable::PutForeignCells(std::span<const Row> rows) {
  RowList batch(rows);
  if (!rows.empty()) main_->Put(batch);
}

void CallTable::DropDeleted() {
  const std::array tables = {main_.get(), &companion_.table()};
  const size_t count = companion_.state()->exists ? 2 : 1;
  InParallel(count, count, [&](size_t table) { tables.at(table)->DropDeleted(); });
}

void CallTable::PutErasureRules(const std::vector<ErasureRule>& rules) {
  CreateCompanion();
  for (const ErasureRule& rule : rules) companion_.PutRule(rule);
  WaitForWriters();
}

void CallTable::DeleteErasureRule(const std::string& id) {
  companion_.DeleteRule(id);
  WaitForWriters();
}

void CallTable::WaitForWriters() {
  constexpr Millis kForClockDrift(50);
  if (MayHaveOtherWriters()) Stop().Sleep(Companion::kLease + kForClockDrift);
}

}  // namespace calllog
