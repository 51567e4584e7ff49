#include "report/load/snapshot.h"

#include <mutex>

#include "base/big_endian.h"
#include "base/progress.h"
#include "base/text.h"
#include "call_table/record_scan.h"

namespace calllog {
namespace {

uint32_t TakeNumber(size_t bytes, std::string_view& entry) {
  const uint32_t number = FromBigEndian(entry.substr(0, bytes));
  entry.remove_prefix(bytes);
  return number;
}

// A NUL ends a party. One that a foreign writer put inside it is followed by 0xFF, which begins no
// time and no duration.
void AppendParty(std::string_view party, std::string& entry) {
  for (size_t nul = 0; (nul = party.find('\0')) != std::string_view::npos;
       party.remove_prefix(nul + 1)) {
    entry.append(party.substr(0, nul + 1)).append(1, '\xFF');
  }
  entry.append(party).append(1, '\0');
}

void TakeParty(std::string_view& entry, std::string& party) {
  for (party.clear();; party += '\0') {
    const size_t nul = entry.find('\0');
    party += entry.substr(0, nul);
    entry.remove_prefix(nul + 1);
    if (!Consume(entry, "\xFF")) return;
  }
}

// Entries sort as Read must give them.
std::string_view Encode(const Record& record, Side side, std::string& entry) {
  const auto& [caller, callee, time, seconds] = record.call;
  entry.clear();
  AppendParty(side == Side::kCaller ? caller : callee, entry);
  AppendBigEndian<uint16_t>(static_cast<uint64_t>(time.year()), entry);
  for (const int unit : {time.month(), time.day(), time.hour(), time.minute(), time.second()}) {
    entry += static_cast<char>(unit);
  }
  AppendParty(side == Side::kCaller ? callee : caller, entry);
  AppendBigEndian<uint32_t>(seconds, entry += '\0');  // so it never begins with 0xFF
  entry += static_cast<char>(side);
  return entry += record.fields;
}

void Decode(std::string_view entry, RecordView& view) {
  Call& call = view.call;
  TakeParty(entry, call.caller);
  const int64_t year = TakeNumber(2, entry);
  call.time = LocalTime(year, entry[0], entry[1], entry[2], entry[3], entry[4]);
  entry.remove_prefix(5);
  TakeParty(entry, call.callee);
  call.seconds = TakeNumber(5, entry);
  view.side = static_cast<Side>(TakeNumber(1, entry));
  if (view.side == Side::kCallee) std::swap(call.caller, call.callee);
  view.fields = entry;
}

}  // namespace

Snapshot::Snapshot(const ReportInput& input, const std::filesystem::path& folder, const Stop& stop)
    : stop_(stop), views_(folder) {
  MakeFolders(folder);
  const int buckets = input.table.layout().buckets;
  for (int bucket = 0; bucket < buckets; ++bucket) rows_in_bucket_[bucket] = 0;
  std::mutex mutex;
  ProgressBar progress;
  uint64_t count = 0;
  std::string entry;
  Call last;
  ScanRecords(input.table, input.period, [&](const RecordList& records) {
    if (stop.requested()) throw Interrupted();
    const std::lock_guard lock(mutex);
    records.ForEach([&](const Record& record) {
      const Call& call = record.call;
      if (call.time > input.latest) return;
      views_.Add(Encode(record, Side::kCaller, entry));
      if (call.callee != call.caller) views_.Add(Encode(record, Side::kCallee, entry));
      if (call == last) return;
      last = call;
      ++rows_in_bucket_[BucketOf(call.caller, call.time, buckets)];
      ++rows_in_bucket_[BucketOf(call.callee, call.time, buckets)];
    });
    progress.Show(count += records.size(), 0, 0);
  });
  views_.FinishAndMerge();
}

void Snapshot::Read(const std::function<void(const RecordView&)>& visit) const {
  RecordView view;
  std::string last;
  for (Sorter::Reader reader(views_); const auto entry = reader.Next();) {
    if (stop_.requested()) throw Interrupted();
    if (*entry == last) continue;  // a scan beside a repair can give a record twice
    last = *entry;
    Decode(*entry, view);
    visit(view);
  }
}

}  // namespace calllog
