#include "call_table/bulk_load.h"

#include <deque>
#include <future>
#include <random>

#include "base/checksum.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/text.h"
#include "hbase_client/hfile/writer.h"

namespace calllog {
namespace {

constexpr uint64_t kRoundBytes = uint64_t{16} << 30;  // bounds the scratch space
constexpr uint64_t kFileBytes = uint64_t{512} << 20;  // HBase must copy one within --call-timeout

std::string_view KeyIn(std::string_view entry) { return entry.substr(0, entry.find('\0')); }

void Parse(std::string_view key, RowKind kind, RowKey& parsed) {
  if (!ParseKey(key, kind, parsed)) throw Error("the scratch file of the bulk load is damaged");
}

void RefuseReplicated(Table& table, const std::string& shown) {
  const Schema schema = table.Describe().value_or(Schema());
  if (schema.hides_configuration)
    throw Error("a bulk load into {} takes the right CREATE on it and on its companion", shown);
  for (const auto& [name, family] : schema.families) {
    const auto scope = family.attributes.find("REPLICATION_SCOPE");
    if (scope == family.attributes.end() || scope->second == "0") continue;
    throw UsageError(
        "{} is replicated, and HBase does not replicate bulk loads by default; leave --bulk out, "
        "or give --allow-replicated if the peers get these calls in another way",
        shown);
  }
}

// Reads sorted entries as rows, from a key on.
class SortedRows {
 public:
  SortedRows(const Sorter& sorter, RowKind kind, const Layout& layout, std::string_view start)
      : reader_(sorter), kind_(kind), maker_(layout), entry_(reader_.Next()) {
    while (entry_ && KeyIn(*entry_) < start) entry_ = reader_.Next();
  }

  bool Within(const KeyRange& range) const { return entry_ && range.Holds(next_key()); }
  std::string_view next_key() const { return KeyIn(*entry_); }
  const std::string& last_key() const { return key_; }

  // Writes the next row. The cells of further fields sort before the others.
  void WriteRow(hfile::Writer& file) {
    static const size_t name_size = FieldsColumn("{}").size();
    key_ = next_key();
    column_.clear();
    for (; entry_ && next_key() == key_; entry_ = reader_.Next()) {
      const std::string_view cell = entry_->substr(key_.size() + 1);
      if (cell.substr(0, name_size) == column_) continue;
      column_ = cell.substr(0, name_size);
      file.Add(key_, {FamilyOf(kind_), column_, cell.substr(name_size)});
    }
    if (kind_ == RowKind::kTime && !column_.empty()) return;
    Parse(key_, kind_, parsed_);
    for (const Column& column : maker_.CellsOf(parsed_.call, "", kind_)) {
      file.Add(key_, {FamilyOf(kind_), column.name, column.value});
    }
  }

 private:
  Sorter::Reader reader_;
  const RowKind kind_;
  CellMaker maker_;
  std::optional<std::string_view> entry_;
  std::string key_;
  std::string column_;
  RowKey parsed_;
};

}  // namespace

void BulkLoad::CheckStore(const StoreSettings& store) {
  if (store.embedded() || !ParseEndpoints(store.location).front().is_master()) {
    throw UsageError(
        "--bulk talks to the region servers, so it needs --store hbase+rpc://MASTER:PORT");
  }
}

BulkLoad::BulkLoad(CallTable& table, const BulkSettings& settings, std::string_view job,
                   Retrier& retrier, const Stop& stop)
    : table_(table), stop_(stop) {
  if (!settings.allow_replicated) {
    for (const RowKind kind : {RowKind::kCaller, RowKind::kTime}) {
      RefuseReplicated(table.TableOf(kind), table.settings().Shown());
    }
  }
  const TableName& name = table.settings().name;
  const std::string subfolder =
      fmt::format("calllog-{}-{}-{:08x}", name.space(), name.qualifier(), Crc32(job));
  staging_ = hfile::Staging::Open(settings.folder, subfolder, table.settings().store, retrier);
  BeginRound();
}

void BulkLoad::BeginRound() {
  round_.reset();
  round_ = std::make_unique<Round>();
  round_->rules = table_.erasure_rules();
  round_->time_view = table_.time_view() != TimeView::kOff;
}

size_t BulkLoad::Write(std::vector<PackedRecord> records, std::vector<PackedRecord>* /*stuck*/) {
  table_.MarkFurtherFields(records);
  std::shared_lock adding(mutex_);
  const size_t erased = table_.erasure_rules()->TakeCovered(records).size();
  Record record;
  std::string entry;
  uint64_t bytes = 0;
  for (const PackedRecord packed : records) {
    packed.UnpackInto(record);
    const std::string cell =
        record.fields.empty() ? "" : FieldsColumn(record.fields) + record.fields;
    for (const RowKind kind : {RowKind::kCaller, RowKind::kMirror, RowKind::kTime}) {
      if (kind == RowKind::kTime && !round_->time_view) continue;
      entry.clear();
      AppendKey(record.call, kind, table_.layout().buckets, entry);
      entry.append(1, '\0').append(cell);
      round_->sorter(kind).Add(entry);
      bytes += entry.size();
    }
  }
  round_->records += records.size();
  round_->bytes += bytes;
  if (round_->bytes < kRoundBytes) return erased;
  adding.unlock();
  const std::lock_guard loading(mutex_);
  if (round_->bytes >= kRoundBytes) LoadRound();
  return erased;
}

void BulkLoad::Flush() {
  const std::lock_guard loading(mutex_);
  LoadRound();
}

void BulkLoad::LoadRound() {
  if (round_->records == 0) return;
  InParallel(3, 3, [&](size_t kind) { round_->sorters.at(kind).Finish(); });
  {
    // As with puts, whatever a crash leaves in the main table can be found by its time.
    ProgressBar bar;
    if (round_->time_view) LoadRows(RowKind::kTime, bar);
    InParallel(2, 2, [&](size_t kind) { LoadRows(static_cast<RowKind>(kind), bar); });
  }
  // A purge or an upgrade that began meanwhile may have scanned past these rows.
  if (const auto rules = table_.erasure_rules(); rules != round_->rules) DeleteErased(*rules);
  if (!round_->time_view && table_.time_view() != TimeView::kOff) {
    throw Error("{} got its time view during the bulk load; run this command again",
                table_.settings().Shown());
  }
  BeginRound();
}

// HBase copies one file while the next is written. The rows of a file whose region has split
// meanwhile are written again.
void BulkLoad::LoadRows(RowKind kind, ProgressBar& bar) {
  constexpr uint64_t kRowsPerLook = 10'000;
  Regions& regions = *table_.TableOf(kind).regions();
  const uint64_t all_rows = round_->records * (round_->time_view ? 3 : 2);
  for (std::deque<KeyRange> ranges(1); !ranges.empty(); ranges.pop_front()) {
    const KeyRange range = ranges.front();
    std::future<void> loading;
    for (SortedRows rows(round_->sorter(kind), kind, table_.layout(), range.start);
         rows.Within(range);) {
      const std::string first(rows.next_key());
      const KeyRange region = regions.Around(first);
      std::random_device random;
      const std::string name = fmt::format("{:08x}{:08x}", random(), random());
      hfile::Writer writer(staging_->Create(name));
      while (rows.Within(range) && rows.Within(region) && writer.size() < kFileBytes) {
        rows.WriteRow(writer);
        if (++round_->rows_done % kRowsPerLook != 0) continue;
        if (stop_.requested()) throw Interrupted();
        const std::lock_guard lock(progress_mutex_);
        bar.Show(round_->records, std::min(round_->rows_done.load(), all_rows), all_rows);
      }
      File file = writer.Finish();
      if (loading.valid()) loading.get();
      loading = std::async(std::launch::async, [&, name, first, last = rows.last_key(),
                                                file = std::move(file)]() mutable {
        if (!regions.Load(staging_->Publish(name, std::move(file)), FamilyOf(kind), first, last)) {
          log::Info("a region has split, so one file is written again");
          ranges.push_back({first, last + '\0'});
        }
        staging_->Remove(name);
      });
    }
    if (loading.valid()) loading.get();
  }
}

void BulkLoad::DeleteErased(const ErasureRules& rules) {
  constexpr size_t kCallsAtOnce = 10'000;
  std::vector<Call> calls;
  RowKey key;
  for (Sorter::Reader reader(round_->sorter(RowKind::kCaller)); const auto entry = reader.Next();) {
    Parse(KeyIn(*entry), RowKind::kCaller, key);
    if (rules.Covers(key.call)) calls.push_back(key.call);
    if (calls.size() == kCallsAtOnce) table_.DeleteCalls(std::exchange(calls, {}));
  }
  table_.DeleteCalls(calls);
}

}  // namespace calllog
