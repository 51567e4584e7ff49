#include "follower/rotating_log.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "follower/folder_watch.h"
#include "follower/rotated_name.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;

constexpr Millis kSearchPeriod(1000);
constexpr Millis kAbsence(5000);  // so long without a search, and a rotation may have been missed
constexpr size_t kMostOpenFiles = 32;

uint64_t InodeOf(const LogFile& file) { return file.checkpoint().inode; }

bool IsPacked(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".gz" || extension == ".bz2" || extension == ".xz" || extension == ".zst";
}

bool IsRotated(const fs::path& path, const fs::path& log) {
  return IsRotatedName((IsPacked(path) ? path.stem() : path.filename()).native(), log);
}

}  // namespace

RotatingLog::RotatingLog(fs::path path, const LogPosition& position, const Scanning& scanning)
    : path_(std::move(path)),
      scanning_(scanning),
      since_(position.since != 0 ? position.since : FileClockNow()) {
  for (const Checkpoint& checkpoint : position.files) strays_.push_back({checkpoint});
}

bool RotatingLog::Look(FolderIndex& folders) {
  files_.remove_if([this](const LogFile& file) {
    if (file.Intact()) return false;
    strays_.push_back({file.checkpoint(), /*truncated=*/true});
    return true;
  });
  const auto current = File::Examine(path_);
  if (current && !current->regular) throw Error("{} is not a regular file", path_.string());
  const uint64_t inode = current ? current->inode : 0;
  const bool changed = std::exchange(current_inode_, inode) != inode || !strays_.empty();
  if (!changed && searched_ && Clock::now() - *searched_ < kSearchPeriod) return false;

  const int64_t seen_up_to = NewestSeen();
  if (current) Consider(path_, *current);
  SearchFolder(folders, seen_up_to);
  ReportStrays();
  MarkLogs();
  CloseFinished();
  searched_ = Clock::now();
  return changed;
}

bool RotatingLog::IsOpen(uint64_t inode) const {
  return std::ranges::contains(files_, inode, InodeOf);
}

// When the files that we know of were last written.
int64_t RotatingLog::NewestSeen() const {
  int64_t newest = since_ - 1;
  for (const Checkpoint& checkpoint : position().files)
    newest = std::max(newest, checkpoint.modified);
  return newest;
}

void RotatingLog::SearchFolder(FolderIndex& folders, int64_t seen_up_to) {
  // A file that is not at the path may have any name, and be newer than the index.
  const bool any_name = std::ranges::any_of(strays_, [this](const Stray& stray) {
    return !stray.found || stray.checkpoint.inode != current_inode_;
  });
  const fs::path folder = path_.parent_path();
  std::multimap<int64_t, std::pair<fs::path, File::Status>> oldest_first;
  for (const fs::path& entry :
       any_name ? FolderIndex().Find(folder, "") : folders.Find(folder, path_.stem())) {
    const bool rotated = IsRotated(entry, path_);
    if (!rotated && !any_name) continue;
    const auto status = File::Examine(entry);
    if (!status || !status->regular || status->inode == current_inode_) continue;
    if (!IsPacked(entry) || entry.extension() == ".gz") {
      oldest_first.insert({status->modified, {entry, *status}});
    } else if (rotated && status->modified > seen_up_to) {
      ReportPacked(entry);
    }
  }
  for (const auto& [modified, entry] : oldest_first) Consider(entry.first, entry.second);
}

void RotatingLog::Consider(const fs::path& candidate, const File::Status& status) {
  const bool recent = candidate == path_ || status.modified >= since_;
  const bool ours = candidate == path_ || IsRotated(candidate, path_);
  const bool was_open = std::ranges::any_of(
      strays_, [&](const Stray& stray) { return stray.checkpoint.inode == status.inode; });
  if (IsOpen(status.inode) || (!recent && !was_open)) return;

  std::shared_ptr<const File> file;
  try {
    file = OpenIfThere(candidate);
  } catch (const UnreadableFile&) {
    if (ours) throw;
  }
  if (!file || IsOpen(file->Examine().inode)) return;  // renamed since it was examined
  if (candidate != path_ && IsBeingPacked(*file)) return;
  if (const auto place = PlaceIn(file, ours && recent)) {
    if (!place->finished)
      log::Info("reading {} from line {}", file->name(), place->position.next.lines + 1);
    const auto newest = std::ranges::find(files_, current_inode_, InodeOf);
    files_.emplace(newest, file, *place, scanning_);
  }
}

// Where to go on in a file, if anywhere. One that is `ours` by its name is read even if unknown.
std::optional<Checkpoint> RotatingLog::PlaceIn(const std::shared_ptr<const File>& file, bool ours) {
  const uint64_t inode = file->Examine().inode;
  std::optional<Checkpoint> place;
  bool already_sent = false;
  const auto matches = [&](const Checkpoint& checkpoint) {
    // Another log may begin with the same header, and a new file may get a deleted one's inode.
    const bool telling = inode == checkpoint.inode
                             ? ours || checkpoint.head_size > 0
                             : checkpoint.position.next.lines > (ours ? 0 : 1);
    if (const auto next = telling ? checkpoint.PlaceIn(file, scanning_.stop) : std::nullopt) {
      if (!place || place->position.next.offset < next->position.next.offset) place = next;
      return true;
    }
    const bool short_copy = inode != current_inode_ && checkpoint.IsPastEndOfCopy(*file);
    already_sent |= short_copy;
    return short_copy;
  };
  for (Stray& stray : strays_) stray.found |= matches(stray.checkpoint);
  if (!ours) return place;
  for (const LogFile& open : files_) matches(open.checkpoint());
  return place || already_sent ? place : Checkpoint();
}

void RotatingLog::ReportPacked(const fs::path& packed) {
  if (searched_ && Clock::now() - *searched_ < kAbsence) return;
  ++gaps_;
  log::Warning(
      "{} was rotated and packed before all of it was read; unpack it, and store it with calllog "
      "replay",
      packed.string());
}

void RotatingLog::ReportStrays() {
  for (const auto& [checkpoint, truncated, found] : std::exchange(strays_, {})) {
    if (found && truncated) {
      log::Warning(
          "{} was copied and truncated; any line written between the two steps is gone, so prefer "
          "rotation by renaming",
          path_.string());
    }
    if (found) continue;
    Forget(checkpoint);
    if (checkpoint.finished) continue;
    ++gaps_;
    log::Warning("{} was {}, and its folder holds no copy: any lines after line {} are gone",
                 path_.string(), truncated ? "truncated" : "truncated, deleted or moved away",
                 checkpoint.position.next.lines);
  }
}

bool RotatingLog::Superseded(const LogFile& file) const {
  return std::ranges::any_of(files_, [&](const LogFile& other) {
    return &other != &file && Names(other) && other.file()->Size() > 0;
  });
}

// A file that is named and only read once may well be an export, which is whole as it is.
void RotatingLog::MarkLogs() {
  for (LogFile& file : files_) {
    if (!Names(file) || (scanning_.follow && path_.extension() != ".gz")) file.set_is_log();
  }
}

void RotatingLog::CloseFinished() {
  size_t open = files_.size();
  files_.remove_if([&](LogFile& file) {
    const bool abandoned = file.QuietFor(kLastWords) && Superseded(file);
    file.set_finished((abandoned || file.checkpoint().finished) && file.AllRead());
    if (!file.checkpoint().finished) return false;
    if (!file.file()->Examine().deleted && open <= kMostOpenFiles) return false;
    Forget(file.checkpoint());
    --open;
    return true;
  });
}

// Keeps the file, or a packed copy of it, from being taken for a new one.
void RotatingLog::Forget(const Checkpoint& checkpoint) {
  since_ = std::max(since_, checkpoint.modified + 1);
}

LogPosition RotatingLog::position() const {
  LogPosition position{since_, {}};
  for (const Stray& stray : strays_) position.files.push_back(stray.checkpoint);
  for (const LogFile& file : files_) position.files.push_back(file.checkpoint());
  return position;
}

}  // namespace calllog
