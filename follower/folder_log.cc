#include "follower/folder_log.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "follower/rotated_name.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostBusyFiles = 64;
constexpr size_t kMostIdleFiles = 16;  // that stay open, so that more lines in them show at once
constexpr size_t kMostKnownFiles = 500;

}  // namespace

FolderLog::FolderLog(FilePattern pattern, const LogPosition& position, const Scanning& scanning)
    : pattern_(std::move(pattern)),
      scanning_(scanning),
      first_since_(position.since <= FileClockNow() ? position.since
                                                    : 0),  // or the clock was set back
      first_folders_(position.folders),
      rotated_since_(first_since_ != 0 ? first_since_ : FileClockNow()) {
  for (const Checkpoint& checkpoint : position.files)
    known_.push_back({checkpoint, /*stray=*/!checkpoint.finished});
}

bool FolderLog::Look(FolderIndex& /*folders*/) {
  ReopenTruncated();
  if (scanning_.follow || !looked_) Enqueue(watch_.Poll());
  looked_ = true;
  if (retry_.Due()) {
    std::ranges::move(std::exchange(postponed_, {}), std::back_inserter(waiting_));
  }
  CloseIdle();
  OpenWaiting();
  if (waiting_.empty()) ReportStrays();
  ForgetOldest();
  return false;
}

void FolderLog::Enqueue(std::vector<Change> changes) {
  std::erase_if(changes, [this](const Change& change) { return !Wants(change); });
  std::ranges::sort(changes, {},
                    [](const Change& change) { return std::tie(change.changed, change.path); });
  std::ranges::move(changes, std::back_inserter(waiting_));
  rotated_since_ = std::max(rotated_since_, watch_.complete_before());
}

// Rotation can take a file out of the pattern before all of it is read.
bool FolderLog::Wants(const Change& change) const {
  const auto is_it = [&](const Known& known) { return known.checkpoint.inode == change.inode; };
  const auto is_unfinished = [&](const Known& known) { return known.stray && is_it(known); };
  if (!looked_ && change.changed < first_since_ &&
      std::ranges::contains(first_folders_, change.folder)) {
    return std::ranges::any_of(known_, is_unfinished);
  }
  const std::string name = fs::path(change.path).filename();
  return pattern_.Matches(name) || std::ranges::any_of(known_, is_it) ||
         (change.modified >= rotated_since_ && pattern_.Matches(BeforeRotation(name)));
}

void FolderLog::ReopenTruncated() {
  for (auto file = files_.begin(); file != files_.end(); ++file) {
    if (file->Intact()) continue;
    known_.push_back({file->checkpoint(), /*stray=*/!file->checkpoint().finished});
    const auto again = files_.emplace(file, file->file(), Checkpoint(), scanning_);
    files_.erase(file);
    file = again;
  }
}

void FolderLog::CloseIdle() {
  std::vector<std::list<LogFile>::iterator> idle;
  for (auto file = files_.begin(); file != files_.end(); ++file) {
    file->set_finished(file->AllRead());
    if (file->Idle()) idle.push_back(file);
  }
  std::ranges::stable_sort(idle, {}, &LogFile::grew);
  size_t left = idle.size();
  for (const auto file : idle) {
    const bool finished = file->checkpoint().finished;
    const bool deleted = file->file()->Examine().deleted;
    if (!file->refused() && (deleted ? !finished : left <= kMostIdleFiles)) continue;
    known_.push_back({file->checkpoint()});
    if (!finished && !file->refused() &&
        scanning_.follow) {  // its last line waits for time to pass
      postponed_.push_back({.path = file->file()->name(), .changed = INT64_MAX});
    }
    files_.erase(file);
    --left;
  }
}

void FolderLog::OpenWaiting() {
  const auto busy = [](const LogFile& file) { return !file.Idle(); };
  for (auto count = static_cast<size_t>(std::ranges::count_if(files_, busy));
       count < kMostBusyFiles && !waiting_.empty(); ++count) {
    const Change& change = waiting_.front();
    try {
      Open(change);
    } catch (const UnreadableFile& error) {
      ReportUnreadable(error);
      // For the next run to try again.
      const Checkpoint unread{.name = fs::path(change.path).filename(), .inode = change.inode};
      known_.remove_if([&](const Known& known) { return known.checkpoint == unread; });
      known_.push_back({unread});
    }
    waiting_.pop_front();
  }
}

void FolderLog::Open(const Change& change) {
  const auto file = OpenIfThere(change.path);
  if (!file) return;  // if it was renamed, that is a change too
  const uint64_t inode = file->Examine().inode;
  const auto is_it = [&](const LogFile& open) {
    return open.checkpoint().inode == inode && open.checkpoint().Fits(*file);
  };
  if (std::ranges::any_of(files_, is_it)) return;
  if (scanning_.follow && IsBeingPacked(*file)) {
    postponed_.push_back(change);
    return;
  }
  const Checkpoint place = PlaceIn(file);
  const std::string name = fs::path(change.path).filename();
  // A new file may get a deleted one's inode.
  if (place.inode == 0 && !pattern_.Matches(name) && !pattern_.Matches(BeforeRotation(name)))
    return;
  log::Debug("reading {} from line {}", file->name(), place.position.next.lines + 1);
  files_.emplace_back(file, place, scanning_);
}

// Goes on where the file was left, or the one that it is a copy of.
Checkpoint FolderLog::PlaceIn(const std::shared_ptr<const File>& file) {
  const uint64_t inode = file->Examine().inode;
  const std::string name = fs::path(file->name()).filename();
  const std::string original = BeforeRotation(name);
  Checkpoint place;
  bool short_copy = false;
  const auto matches = [&](const Checkpoint& checkpoint) {
    const bool related = checkpoint.name == name || checkpoint.name == original;
    if (checkpoint.inode == inode ? checkpoint.head_size == 0 && !related : !related) return false;
    const auto next = checkpoint.PlaceIn(file, scanning_.stop);
    short_copy |= related && checkpoint.name != name && checkpoint.IsPastEndOfCopy(*file);
    if (next && next->position.next.offset >= place.position.next.offset) place = *next;
    return next.has_value();
  };
  for (const LogFile& open : files_) matches(open.checkpoint());
  known_.remove_if([&](Known& known) {
    if (!matches(known.checkpoint)) return false;
    known.checkpoint.finished |= std::exchange(known.stray, false);
    return known.checkpoint.inode == inode || known.checkpoint.name == name;
  });
  place.is_log |= short_copy;
  return place;
}

void FolderLog::ReportStrays() {
  known_.remove_if([this](const Known& known) {
    if (!known.stray) return false;
    ++gaps_;
    log::Warning(
        "{} of {} was truncated, deleted or moved away, and its folder holds no copy: any lines "
        "after line {} are gone",
        known.checkpoint.name, pattern_.text(), known.checkpoint.position.next.lines);
    return true;
  });
}

void FolderLog::ForgetOldest() {
  size_t count = known_.size();
  known_.remove_if([&](const Known& known) {
    const bool forget = count > kMostKnownFiles && known.checkpoint.finished;
    if (forget) --count;
    return forget;
  });
}

bool FolderLog::Superseded(const LogFile& file) const {
  const int64_t modified = file.checkpoint().modified;
  const auto newer = [&](const LogFile& other) { return other.checkpoint().modified > modified; };
  return std::ranges::any_of(files_, newer);
}

LogPosition FolderLog::position() const {
  LogPosition position{.since = watch_.complete_before(), .folders = watch_.folders()};
  for (const Change& change : waiting_) position.since = std::min(position.since, change.changed);
  for (const Change& change : postponed_) position.since = std::min(position.since, change.changed);
  for (const Known& known : known_) position.files.push_back(known.checkpoint);
  for (const LogFile& file : files_)
    position.files.emplace_back(file.checkpoint()).finished = file.AllRead();
  return position;
}

}  // namespace calllog
