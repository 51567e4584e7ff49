#include "consumer/check.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/big_endian.h"
#include "base/parallel.h"
#include "base/text.h"
#include "call_table/record_scan.h"
#include "record/call_text.h"

namespace calllog {
namespace {

// A record in a sorter, under the key of one of its rows.
struct Entry {
  // In this order for each call. A bare record is the same as any record before it.
  enum class Kind : char { kInTable, kWithFields, kBare };

  static constexpr size_t kInputBytes = sizeof(uint32_t);

  // Neither a key nor further fields hold a NUL, so entries sort by these parts in turn. A record
  // without an input is from the table.
  static void Encode(const Record& record, RowKind row, int buckets, std::optional<uint32_t> input,
                     std::string& out) {
    const Kind wanted = record.fields.empty() ? Kind::kBare : Kind::kWithFields;
    const Kind kind = input ? wanted : Kind::kInTable;
    out.clear();
    AppendKey(record.call, row, buckets, out);
    out.append({'\0', static_cast<char>(kind)}).append(record.fields).push_back('\0');
    AppendBigEndian<uint32_t>(input.value_or(0), out);
  }

  explicit Entry(std::string_view bytes)
      : key(bytes.substr(0, bytes.find('\0'))),
        kind(static_cast<Kind>(bytes[key.size() + 1])),
        fields(bytes.substr(key.size() + 2, bytes.size() - key.size() - 3 - kInputBytes)),
        input(FromBigEndian(bytes.substr(bytes.size() - kInputBytes))) {}

  std::string_view key;
  Kind kind;
  std::string_view fields;
  uint32_t input;
};

}  // namespace

// Some calls in key order, with their distinct records.
struct Check::Chunk {
  struct Wanted {
    size_t call;  // its place in `keys`
    std::string fields;
    uint32_t input;
  };

  bool full() const { return bytes >= size_t{512} << 10; }

  std::vector<std::string> keys;
  std::vector<std::optional<RecordSet>> held;  // by the table, for each key
  std::vector<Wanted> wanted;
  size_t bytes = 0;
};

Account TotalOf(std::span<const Account> accounts) {
  Account total{"total"};
  for (const Account& account : accounts) {
    for (const auto count : {&Account::stored, &Account::missing, &Account::rejected,
                             &Account::erased, &Account::repeated}) {
      total.*count += account.*count;
    }
  }
  return total;
}

std::vector<std::string> Tabulate(std::vector<Account> accounts) {
  constexpr std::string_view kLine = "{:>11} {:>11} {:>11} {:>11} {:>11}  {}";
  if (accounts.size() != 1) accounts.push_back(TotalOf(accounts));
  std::vector lines = {
      fmt::format(kLine, "stored", "missing", "rejected", "erased", "repeated", "input")};
  for (const auto& [input, stored, missing, rejected, erased, repeated] : accounts) {
    lines.push_back(
        fmt::format(kLine, stored, missing, rejected, erased, repeated, Printable(input)));
  }
  return lines;
}

void Check::BeginInput(const std::string& name) {
  const auto [place, is_new] = places_.try_emplace(name, static_cast<uint32_t>(accounts_.size()));
  if (is_new) accounts_.push_back({name});
  current_ = place->second;
}

void Check::Accept(const Record& record) {
  if (rules_->Covers(record.call)) {
    ++accounts_.at(current_).erased;
    return;
  }
  period_ = {std::min(period_.from, record.call.time), std::max(period_.to, record.call.time)};
  Entry::Encode(record, RowKind::kMirror, table_.layout().buckets, current_, entry_);
  sorter_->Add(entry_);
}

std::vector<Account> Check::Finish(Output& missing, const Stop& stop) {
  table_.Refresh();
  const bool look_up = !table_.MayHoldOldKeys();
  if (!look_up) AddRecordsOfTable(stop);
  std::vector rows = {RowKind::kMirror};
  if (look_up) rows.push_back(RowKind::kCaller);
  if (table_.time_view() == TimeView::kReady) rows.push_back(RowKind::kTime);

  std::string lines(kRecordHeader);
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto sorted = std::exchange(sorter_, std::make_unique<Sorter>());
    Compare(*sorted, *row, look_up, stop, [&](const Record& record, uint32_t input, bool held) {
      if (!held) {
        ++accounts_[input].missing;
        AppendRecordLine(record.call, record.fields, lines);
        missing.Write(std::exchange(lines, {}));
      } else if (const auto next = std::next(row); next != rows.end()) {
        Entry::Encode(record, *next, table_.layout().buckets, input, entry_);
        sorter_->Add(entry_);
      } else {
        ++accounts_[input].stored;
      }
    });
  }
  missing.Flush();
  return std::move(accounts_);
}

void Check::Compare(Sorter& sorter, RowKind kind, bool look_up, const Stop& stop,
                    const Verdict& verdict) {
  sorter.Finish();
  std::vector<Chunk> chunks(1);
  for (Sorter::Reader reader(sorter); const auto bytes = reader.Next();) {
    const Entry entry(*bytes);
    if (chunks.back().keys.empty() || chunks.back().keys.back() != entry.key) {
      if (stop.requested()) throw Interrupted();
      if (chunks.back().full()) {
        if (chunks.size() == table_.scan_threads()) Settle(chunks, kind, look_up, verdict);
        chunks.emplace_back();
      }
      chunks.back().keys.emplace_back(entry.key);
      chunks.back().held.emplace_back();
    }
    auto& [keys, held, wanted, chunk_bytes] = chunks.back();
    const size_t call = keys.size() - 1;
    chunk_bytes += bytes->size();
    if (entry.kind == Entry::Kind::kInTable) {
      (held.back() ? *held.back() : held.back().emplace()).Add(entry.fields);
    } else if (!wanted.empty() && wanted.back().call == call &&
               (entry.fields.empty() || entry.fields == wanted.back().fields)) {
      ++accounts_[entry.input].repeated;
    } else {
      wanted.push_back({call, std::string(entry.fields), entry.input});
    }
  }
  Settle(chunks, kind, look_up, verdict);
}

// Only a scan finds a call under an old key.
void Check::AddRecordsOfTable(const Stop& stop) {
  if (period_.from > period_.to) return;
  ScanRecords(table_, period_, [&](const RecordList& records) {
    if (stop.requested()) throw Interrupted();
    std::string entry;
    records.ForEach([&](const Record& record) {
      Entry::Encode(record, RowKind::kMirror, table_.layout().buckets, std::nullopt, entry);
      sorter_->Add(entry);
    });
  });
}

void Check::Settle(std::vector<Chunk>& chunks, RowKind kind, bool look_up, const Verdict& verdict) {
  if (look_up) {
    InParallel(chunks.size(), chunks.size(),
               [&](size_t i) { chunks[i].held = table_.RecordsIn(kind, chunks[i].keys); });
  }
  RowKey key;
  for (Chunk& chunk : std::exchange(chunks, {})) {
    for (auto& [call, fields, input] : chunk.wanted) {
      const bool held = chunk.held[call] && chunk.held[call]->Contains(fields);
      ParseKey(chunk.keys[call], kind, key);
      verdict({key.call, std::move(fields)}, input, held);
    }
  }
}

}  // namespace calllog
