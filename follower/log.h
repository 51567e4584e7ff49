#pragma once

#include <list>

#include "base/log.h"
#include "follower/folder_index.h"
#include "follower/log_file.h"

namespace calllog {

// The files that one argument names, as they come and go.
class Log {
 public:
  virtual ~Log() = default;

  // Catches up with renames, truncations and new files, and logs where lines may be gone. True if
  // the position should be saved before anything more is read.
  virtual bool Look(FolderIndex& folders) = 0;

  // Whether a newer file has taken the place of this one.
  virtual bool Superseded(const LogFile& file) const = 0;
  // Whether the argument names this very file.
  virtual bool Names(const LogFile& /*file*/) const { return false; }
  // Whether there are files that it has not opened yet.
  virtual bool HasWaiting() const { return false; }
  virtual LogPosition position() const = 0;

  void ReportUnreadable(const UnreadableFile& error) {
    log::Write(log::Level::kError, error.what());
    ++unreadable_;
  }

  // Those that are open, oldest first.
  std::list<LogFile>& files() { return files_; }
  // The places where lines may be gone.
  uint64_t gaps() const { return gaps_; }
  uint64_t unreadable() const { return unreadable_; }

 protected:
  std::list<LogFile> files_;
  uint64_t gaps_ = 0;

 private:
  uint64_t unreadable_ = 0;
};

}  // namespace calllog
