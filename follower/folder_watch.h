#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/clock.h"
#include "follower/file_pattern.h"

namespace calllog {

// Tells which files in a pattern's folders are new or have changed, whatever their names. It polls,
// since inotify hears nothing of what another machine writes. A folder is listed when it changes,
// and all files are examined as often as half a percent of a core allows.
class FolderWatch {
 public:
  // Times are nanoseconds since 1970.
  struct Change {
    std::string path;
    uint64_t folder = 0;  // its inode
    uint64_t inode = 0;
    int64_t modified = 0;
    int64_t changed = 0;  // ctime, which mv and rsync do not carry over
  };

  explicit FolderWatch(const FilePattern& pattern) : pattern_(pattern) {}

  // The first call gives every regular file. Throws Error for a folder that cannot be read.
  std::vector<Change> Poll();

  // Every change to a file before this time has been given, in the folders with these inodes.
  int64_t complete_before() const { return complete_before_; }
  std::vector<uint64_t> folders() const;

 private:
  struct Seen {
    uint64_t key;  // of its name and inode
    int64_t changed;
  };

  struct Folder {
    uint64_t inode = 0;
    int64_t changed = 0;
    bool settled = false;     // listed once more since that change
    std::vector<Seen> files;  // by key
  };

  void List(const std::filesystem::path& path, bool examine_all, Folder& folder,
            std::vector<Change>& changes) const;

  const FilePattern& pattern_;
  std::map<std::filesystem::path, Folder> folders_;
  Clock::time_point next_poll_;
  Clock::time_point next_sweep_;
  int64_t complete_before_ = 0;
};

// Now, by the clock that files take their times from. It lags the precise one.
int64_t FileClockNow();

}  // namespace calllog
