#include "call_table/crosscheck.h"

#include <algorithm>
#include <array>

#include "base/sorter.h"
#include "base/varint.h"

namespace calllog {
namespace {

uint64_t Hash(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

uint64_t Hash(std::initializer_list<uint64_t> parts) {
  return Hash(std::string_view(reinterpret_cast<const char*>(parts.begin()),
                               parts.size() * sizeof(uint64_t)));
}

uint64_t Hash(const Call& call) {
  return Hash({Hash(call.caller), Hash(call.callee), static_cast<uint64_t>(call.time - LocalTime()),
               call.seconds});
}

// Sorts beside the other rows of its call.
std::string Encode(const StoredRow& row, int buckets) {
  std::string entry;
  AppendSized(KeyOf(row.key.call, RowKind::kCaller, buckets), entry);
  entry += static_cast<char>(row.kind);
  entry += static_cast<char>(row.canonical);
  AppendSized(row.row->key, entry);
  for (const Cell& cell : row.row->cells) {
    if (HoldsRecord(cell)) AppendSized(cell.value, entry);
  }
  return entry;
}

Crosscheck::Sighting Decode(std::string_view entry, RowKey& of_call) {
  std::string_view part;
  TakeSized(entry, part);
  ParseKey(part, of_call);
  Crosscheck::Sighting sighting{static_cast<RowKind>(entry[0]), entry[1] != 0};
  entry.remove_prefix(2);
  TakeSized(entry, part);
  sighting.key = part;
  while (TakeSized(entry, part)) sighting.records.Add(part);
  return sighting;
}

}  // namespace

void Crosscheck::Add(const StoredRow& row) {
  if (!row.canonical) {
    Flag(row.key.call);
    return;
  }
  const uint64_t call = Hash(row.key.call);
  uint64_t content = call;
  for (const Cell& cell : row.row->cells) {
    if (HoldsRecord(cell)) content = Hash({content, Hash(cell.value)});
  }
  const uint64_t for_time_row = selection_.time_rows ? Hash({content, 1}) : 0;
  const std::array terms = {content + for_time_row, -content, -for_time_row};
  SlotOf(call).fetch_add(terms.at(static_cast<size_t>(row.kind)), std::memory_order_relaxed);
}

void Crosscheck::Flag(const Call& call) {
  const uint64_t hash = Hash(call);
  SlotOf(hash).fetch_add(Hash({hash, 2}), std::memory_order_relaxed);
}

void Crosscheck::ForEachSuspect(const std::function<void(std::span<const Suspect>)>& visit) {
  constexpr size_t kSuspectsAtOnce = 2000;
  if (std::ranges::all_of(slots_, [](const auto& sum) { return sum == 0; })) return;
  Sorter sorter;
  selection_.all_cells = false;
  table_.ScanRows(selection_, [&](RowStream& rows) {
    while (const StoredRow* row = rows.Next()) {
      if (row->status == StoredRow::Status::kLive && SlotOf(Hash(row->key.call)) != 0) {
        sorter.Add(Encode(*row, table_.layout().buckets));
      }
    }
  });
  sorter.Finish();

  std::vector<Suspect> suspects;
  RowKey key;
  for (Sorter::Reader reader(sorter); const auto entry = reader.Next();) {
    Sighting sighting = Decode(*entry, key);
    if (suspects.empty() || suspects.back().call != key.call) {
      if (suspects.size() == kSuspectsAtOnce) visit(std::exchange(suspects, {}));
      suspects.push_back({key.call});
    }
    suspects.back().rows.push_back(std::move(sighting));
  }
  if (!suspects.empty()) visit(suspects);
}

}  // namespace calllog
