#pragma once

#include <deque>
#include <list>
#include <vector>

#include "follower/file_pattern.h"
#include "follower/folder_watch.h"
#include "follower/log.h"

namespace calllog {

// The files of a folder or a pattern, in the order in which they last changed. The position is one
// time before which all is read, and checkpoints for the newest files, so it stays small. An older
// file that changes is read again from its start.
class FolderLog : public Log {
 public:
  FolderLog(FilePattern pattern, const LogPosition& position, const Scanning& scanning);

  bool Look(FolderIndex& folders) override;
  bool Superseded(const LogFile& file) const override;
  bool HasWaiting() const override { return !waiting_.empty(); }
  LogPosition position() const override;

 private:
  using Change = FolderWatch::Change;

  // A file that is not open.
  struct Known {
    Checkpoint checkpoint;
    bool stray = false;  // it is unfinished, and has not been found yet
  };

  void Enqueue(std::vector<Change> changes);
  bool Wants(const Change& change) const;
  void ReopenTruncated();
  void CloseIdle();
  void OpenWaiting();
  void Open(const Change& change);
  Checkpoint PlaceIn(const std::shared_ptr<const File>& file);
  void ReportStrays();
  void ForgetOldest();

  const FilePattern pattern_;
  const Scanning& scanning_;
  FolderWatch watch_{pattern_};
  const int64_t first_since_;
  const std::vector<uint64_t> first_folders_;
  int64_t rotated_since_;
  bool looked_ = false;

  std::deque<Change> waiting_;
  std::vector<Change> postponed_;
  Interval retry_{Millis(1000)};
  std::list<Known> known_;  // the one closed last comes last
};

}  // namespace calllog
