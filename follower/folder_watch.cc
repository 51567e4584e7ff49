#include "follower/folder_watch.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "follower/folder_listing.h"

namespace calllog {
namespace {

constexpr Millis kDirectoryPollPeriod(250);
constexpr int kRestAfterPoll = 5;  // times what it cost
constexpr int kRestAfterSweep = 200;

int64_t Nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

int64_t NowBy(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return Nanoseconds(now);
}

// A new link to an old file is a change too.
std::optional<FolderWatch::Change> Examine(int folder, const char* name) {
  struct stat status{};
  if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  const int64_t linked = Nanoseconds(status.st_ctim);
  if (S_ISLNK(status.st_mode) && fstatat(folder, name, &status, 0) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return FolderWatch::Change{.inode = status.st_ino,
                             .modified = Nanoseconds(status.st_mtim),
                             .changed = std::max(linked, Nanoseconds(status.st_ctim))};
}

}  // namespace

int64_t FileClockNow() { return NowBy(CLOCK_REALTIME_COARSE); }

std::vector<FolderWatch::Change> FolderWatch::Poll() {
  std::vector<Change> changes;
  if (Clock::now() < next_poll_) return changes;
  const bool sweep = Clock::now() >= next_sweep_;
  const int64_t start = FileClockNow();
  const int64_t spent = NowBy(CLOCK_THREAD_CPUTIME_ID);

  auto earlier = std::exchange(folders_, {});
  for (const std::filesystem::path& path : pattern_.Folders()) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    Folder& folder = folders_[path] = std::move(earlier[path]);
    folder.inode = status.st_ino;
    // A second change within one tick of the clock leaves the folder's time as it was.
    const bool same =
        std::exchange(folder.changed, Nanoseconds(status.st_ctim)) == Nanoseconds(status.st_ctim);
    if (sweep || !same || !folder.settled) List(path, sweep, folder, changes);
    folder.settled = same;
  }

  const std::chrono::nanoseconds cost(NowBy(CLOCK_THREAD_CPUTIME_ID) - spent);
  next_poll_ =
      Clock::now() + std::max<Clock::duration>(kDirectoryPollPeriod,
                                               sweep ? Clock::duration() : kRestAfterPoll * cost);
  if (!sweep) return changes;
  next_sweep_ = Clock::now() + kRestAfterSweep * cost;
  // A file's time and not ours, since its server's clock may be slow.
  for (const auto& [path, folder] : folders_) {
    for (const Seen& file : folder.files) {
      if (file.changed <= start) complete_before_ = std::max(complete_before_, file.changed);
    }
  }
  return changes;
}

void FolderWatch::List(const std::filesystem::path& path, bool examine_all, Folder& folder,
                       std::vector<Change>& changes) const {
  std::vector<Seen> files;
  files.reserve(folder.files.size());
  ListFolder(path, [&](int descriptor, const dirent& entry) {
    const std::string_view name = entry.d_name;
    const uint64_t key = std::hash<std::string_view>()(name) + entry.d_ino;
    const auto seen = std::ranges::lower_bound(folder.files, key, {}, &Seen::key);
    const bool known = seen != folder.files.end() && seen->key == key;
    if (known && !examine_all) {
      files.push_back(*seen);
      return;
    }
    auto change = pattern_.IsOwn(path, name) ? std::nullopt : Examine(descriptor, entry.d_name);
    if (!change) return;
    files.push_back({key, change->changed});
    if (known && seen->changed == change->changed) return;
    change->path = path / name;
    change->folder = folder.inode;
    changes.push_back(std::move(*change));
  });
  std::ranges::sort(files, {}, &Seen::key);
  folder.files = std::move(files);
}

std::vector<uint64_t> FolderWatch::folders() const {
  std::vector<uint64_t> inodes;
  inodes.reserve(folders_.size());
  for (const auto& [path, folder] : folders_) inodes.push_back(folder.inode);
  return inodes;
}

}  // namespace calllog
