#pragma once

#include <filesystem>
#include <vector>

#include "follower/log.h"

namespace calllog {

// The file at a path, and those that were there before. A renamed file stays open, because its
// writer may go on with it. Files are known by their content, so a copy continues where its
// truncated original was left.
class RotatingLog : public Log {
 public:
  RotatingLog(std::filesystem::path path, const LogPosition& position, const Scanning& scanning);

  bool Look(FolderIndex& folders) override;
  bool Superseded(const LogFile& file) const override;
  bool Names(const LogFile& file) const override {
    return file.checkpoint().inode == current_inode_;
  }
  LogPosition position() const override;

 private:
  // A checkpoint whose file is not open: it is from the last run, or its file was truncated.
  struct Stray {
    Checkpoint checkpoint;
    bool truncated = false;
    bool found = false;
  };

  bool IsOpen(uint64_t inode) const;
  int64_t NewestSeen() const;
  void SearchFolder(FolderIndex& folders, int64_t seen_up_to);
  void Consider(const std::filesystem::path& candidate, const File::Status& status);
  std::optional<Checkpoint> PlaceIn(const std::shared_ptr<const File>& file, bool ours);
  void ReportPacked(const std::filesystem::path& packed);
  void ReportStrays();
  void MarkLogs();
  void CloseFinished();
  void Forget(const Checkpoint& checkpoint);

  const std::filesystem::path path_;
  const Scanning& scanning_;
  int64_t since_;
  std::vector<Stray> strays_;
  uint64_t current_inode_ = 0;
  std::optional<Clock::time_point> searched_;
};

}  // namespace calllog
