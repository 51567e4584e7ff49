#include "call_table/record_scan.h"

#include <optional>
#include <utility>

#include "call_table/crosscheck.h"

namespace calllog {
namespace {

using Visitor = std::function<void(const RecordList&)>;

constexpr size_t kListBytes = size_t{256} << 10;

// Adds the records that the call's own caller row has not given.
void AddTheRest(const Crosscheck::Suspect& suspect, RecordList& list) {
  RecordSet all;
  const RecordSet* given = nullptr;
  for (const Crosscheck::Sighting& row : suspect.rows) {
    all.Add(row.records);
    if (row.canonical && row.kind == RowKind::kCaller) given = &row.records;
  }
  all.ForEach([&](std::string_view fields) {
    if (given == nullptr || !given->Contains(fields)) list.Add(suspect.call, fields);
  });
}

}  // namespace

void ScanRecords(CallTable& table, const Period& period, const Visitor& visit) {
  const bool by_time = table.ReadsByTime(period);
  const RowSelection selection{.period = period, .main_rows = !by_time, .time_rows = by_time};
  std::optional<Crosscheck> crosscheck;
  if (!by_time) crosscheck.emplace(table, selection);

  table.ScanRows(selection, [&](RowStream& rows) {
    RecordList list;
    RecordSet records;
    while (const StoredRow* row = rows.Next()) {
      if (row->status != StoredRow::Status::kLive) continue;
      if (crosscheck) crosscheck->Add(*row);
      if (row->kind == RowKind::kMirror || !row->canonical) continue;
      records.Clear();
      records.Add(*row->row);
      records.ForEach([&](std::string_view fields) { list.Add(row->key.call, fields); });
      if (list.memory() >= kListBytes) visit(std::exchange(list, {}));
    }
    visit(list);
  });
  if (!crosscheck) return;
  crosscheck->ForEachSuspect([&](std::span<const Crosscheck::Suspect> suspects) {
    RecordList list;
    for (const Crosscheck::Suspect& suspect : suspects) AddTheRest(suspect, list);
    visit(list);
  });
}

}  // namespace calllog
