#include "query/export.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "base/log.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/work_folder.h"
#include "call_table/record_scan.h"
#include "record/call_text.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;
using Day = cctz::civil_day;

constexpr std::string_view kFolderPrefix = "day=";

std::string FolderOf(Day day) { return fmt::format("{}{:.10}", kFolderPrefix, LongTime(day)); }

// Nothing for a name that FolderOf does not give.
std::optional<Day> DayOf(std::string_view folder) {
  if (!Consume(folder, kFolderPrefix)) return std::nullopt;
  return ParseStoredTime(fmt::format("{} 00:00:00", folder)).transform([](LocalTime start) {
    return Day(start);
  });
}

std::string Gzip(std::string_view text) {
  constexpr int kLevel = 3;  // twice as fast as the default, for a tenth more bytes
  constexpr int kGzipWindowBits = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, kGzipWindowBits, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// Gathers lines by day. When they fill the memory, each day's become one more gzip member of its
// file, so any number of days can be in the making at once.
class DayFiles {
 public:
  // Hive and Spark pass over a folder whose name begins with an underscore.
  explicit DayFiles(const fs::path& folder) : folder_(folder), work_(folder / "_days") {}

  // For any number of threads.
  void Add(const RecordList& records) {
    const std::lock_guard lock(mutex_);
    records.ForEach([&](const Record& record) {
      std::string& lines = lines_[Day(record.call.time)];
      const size_t before = lines.size();
      AppendRecordLine(record.call, record.fields, lines);
      bytes_ += lines.size() - before;
    });
    if (bytes_ >= kBufferBytes) Flush();
  }

  void Deliver() {
    Flush();
    for (const Day day : begun_) {
      const fs::path finished = work_ / FolderOf(day);
      File(finished, O_RDONLY).Sync();
      MakeFolders(folder_ / FolderOf(day));
      Rename(finished, folder_ / FolderOf(day) / kFileName);
    }
  }

  // Removes the files of the period's other days, whose calls the table no longer has. Days that
  // have only grown too old for the table stay, so that the folder can be an archive.
  void RemoveOutdated(Period period, const ErasureRules& rules) const {
    if (period.from == kEarliestTime) period.from = begun_.empty() ? kLatestTime : *begun_.begin();
    const auto is_outdated = [&](Day day) {
      return period.Contains(day) && !begun_.contains(day) && !rules.Expired(day);
    };
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const fs::path& folder = entry.path();
      const auto day = DayOf(folder.filename().string());
      if (!day || !is_outdated(*day) || !fs::remove(folder / kFileName)) continue;
      SyncParent(folder / kFileName);
      if (fs::is_empty(folder)) fs::remove(folder);
      log::Info("removed {}, since the table has no calls on that day",
                (folder / kFileName).string());
    }
  }

 private:
  static constexpr const char* kFileName = "calls.csv.gz";
  static constexpr size_t kBufferBytes = size_t{24} << 20;

  void Flush() {
    std::vector<std::pair<Day, std::string>> days;
    for (auto& [day, lines] : lines_) {
      if (begun_.insert(day).second) lines.insert(0, kRecordHeader);
      days.emplace_back(day, std::move(lines));
    }
    lines_.clear();
    bytes_ = 0;
    InParallel(days.size(), std::thread::hardware_concurrency(), [&](size_t i) {
      const auto& [day, lines] = days[i];
      File(work_ / FolderOf(day), O_WRONLY | O_CREAT | O_APPEND).Write(Gzip(lines));
    });
  }

  const fs::path folder_;
  const WorkFolder work_;
  std::mutex mutex_;
  std::map<Day, std::string> lines_;
  size_t bytes_ = 0;
  std::set<Day> begun_;
};

}  // namespace

uint64_t Export(CallTable& table, const Period& period, Output& output) {
  const bool five_columns = table.HasFurtherFields();
  const auto header = [](bool five) { return five ? kRecordHeader : kCallHeader; };
  output.Write(header(five_columns));
  std::mutex mutex;
  uint64_t count = 0;
  ScanRecords(table, period, [&](const RecordList& records) {
    // The table's first further fields may arrive meanwhile. replay follows a change of header.
    const bool five = five_columns || std::ranges::any_of(records.all(), &PackedRecord::has_fields);
    std::string lines(five == five_columns ? "" : header(five));
    records.ForEach([&](const Record& record) {
      five ? AppendRecordLine(record.call, record.fields, lines)
           : AppendCallLine(record.call, lines);
    });
    if (five != five_columns) lines += header(five_columns);
    const std::lock_guard lock(mutex);
    output.Write(lines);
    count += records.size();
  });
  output.Flush();
  return count;
}

uint64_t ExportDays(CallTable& table, const Period& period, const fs::path& folder,
                    const Stop& stop) {
  if (period != Period{Day(period.from), LocalTime(Day(period.to) + 1) - 1}) {
    throw UsageError("--out writes whole days, so --from and --to cannot name a time of day");
  }
  DayFiles files(folder);
  std::atomic<uint64_t> count = 0;
  ScanRecords(table, period, [&](const RecordList& records) {
    if (stop.requested()) throw Interrupted();
    files.Add(records);
    count += records.size();
  });
  files.Deliver();
  files.RemoveOutdated(period, *table.erasure_rules());
  return count;
}

}  // namespace calllog
