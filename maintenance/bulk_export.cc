#include "maintenance/bulk_export.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/text.h"
#include "base/work_folder.h"
#include "hbase_client/hfile/writer.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kFileBytes = uint64_t{2} << 30;  // well below the size of a region

// HBase's loader passes over files whose names begin with this.
constexpr char kHidden = '_';
// It also passes over folders inside a family's folder, so this one can be loaded by itself.
constexpr const char* kCompanionFolder = "companion";

// The open files of one bucket, one for each family.
class BucketFiles {
 public:
  BucketFiles(const fs::path& folder, uint64_t timestamp, std::atomic<int>& files_made)
      : folder_(folder), timestamp_(timestamp), files_made_(files_made) {}

  void Add(const Row& row) {
    for (const Cell& cell : row.cells) WriterOf(cell.family).Add(row.key, cell.ref());
    if (++rows_ % kRowsBetweenSyncs == 0) {
      for (const auto& [family, writer] : writers_) writer.file().StartSync();
    }
    const auto full = [](const auto& entry) { return entry.second.size() >= kFileBytes; };
    if (std::ranges::any_of(writers_, full)) Finish();
  }

  void Finish() {
    for (auto& [family, writer] : writers_) writer.Finish().Sync();
    writers_.clear();
  }

 private:
  static constexpr uint64_t kRowsBetweenSyncs = 40'000;

  hfile::Writer& WriterOf(const std::string& family) {
    if (const auto open = writers_.find(family); open != writers_.end()) return open->second;
    const fs::path folder =
        (family == kCompanionFamily ? folder_ / kCompanionFolder : folder_) / family;
    MakeFolders(folder);
    File file(folder / fmt::format("{}{:05}", kHidden, files_made_++), O_WRONLY | O_CREAT);
    return writers_.try_emplace(family, std::move(file), timestamp_).first->second;
  }

  const fs::path& folder_;
  const uint64_t timestamp_;
  std::atomic<int>& files_made_;
  std::map<std::string, hfile::Writer> writers_;
  uint64_t rows_ = 0;
};

void Reveal(const fs::path& folder) {
  const std::vector<fs::path> entries(fs::recursive_directory_iterator(folder), {});
  for (const fs::path& entry : entries) {
    if (fs::is_directory(entry)) continue;
    Rename(entry, entry.parent_path() / entry.filename().string().substr(1));
  }
}

// The loader refuses more than 32 files for one region and family. A region may span any number of
// buckets, so it is told to expect all the files of a family.
std::string RaisedFileLimit(const fs::path& folder) {
  constexpr ptrdiff_t kUsualLimit = 32;
  ptrdiff_t most = 0;
  for (const fs::path& family : fs::directory_iterator(folder)) {
    most = std::max(most, std::distance(fs::directory_iterator(family), {}));
  }
  if (most <= kUsualLimit) return "";
  return fmt::format(" -Dhbase.mapreduce.bulkload.max.hfiles.perRegion.perFamily={}", most);
}

}  // namespace

uint64_t ExportHFiles(CallTable& table, const Period& period, const fs::path& folder,
                      const Stop& stop) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw UsageError("--hfiles {} exists; name a new or empty folder", folder.string());
  }
  const uint64_t timestamp = hfile::Writer::Now();
  const WorkFolder work(folder);
  const fs::path families = work / "families";
  MakeFolders(families);

  std::atomic<int> files_made = 0;
  std::atomic<uint64_t> main_rows = 0;
  const RowSelection selection{.period = period,
                               .time_rows = table.time_view() == TimeView::kReady,
                               .all_cells = true,
                               .whole_buckets = true};
  table.ScanRows(selection, [&](RowStream& rows) {
    BucketFiles files(families, timestamp, files_made);
    uint64_t count = 0;
    while (const StoredRow* row = rows.Next()) {
      if (stop.requested()) throw Interrupted();
      if (row->status == StoredRow::Status::kErased) continue;
      if (row->status == StoredRow::Status::kNotACall && period != Period()) continue;
      files.Add(*row->row);
      if (row->kind != RowKind::kTime) ++count;
    }
    files.Finish();
    main_rows += count;
  });
  if (table.HasFurtherFields()) {
    BucketFiles files(families, timestamp, files_made);
    files.Add(Companion::FurtherFieldsRow());
    files.Finish();
  }
  Reveal(families);
  work.Deliver(families);
  return main_rows;
}

std::string LoadCommands(CallTable& table, const TableName& name, const fs::path& folder) {
  const auto load = [](const fs::path& files, const TableName& into) {
    return fmt::format(" &&\nhbase completebulkload -Dcreate.table=no{} {} {}",
                       RaisedFileLimit(files),
                       ShellWord(fs::absolute(files).lexically_normal().string()), into.ToString());
  };
  std::string commands = fmt::format(
      "# On a cluster, first copy the folder to the same path in HDFS.\n"
      "calllog init --store \"${{GATEWAY:?set it to hbase://HOST:PORT}}\" --table {} {}",
      name.ToString(), AsOptions({table.layout(), table.time_view() == TimeView::kReady}));
  if (fs::exists(folder / kCompanionFolder)) {
    commands += load(folder / kCompanionFolder, Companion::NameFor(name));
  }
  return commands + load(folder, name) + '\n';
}

}  // namespace calllog
