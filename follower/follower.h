#pragma once

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "follower/file_findings.h"
#include "follower/follow_state.h"
#include "follower/log.h"

namespace calllog {

// Where a follower's records go: a topic or a table.
class Destination {
 public:
  virtual ~Destination() = default;

  // The records last until the next Flush. After UnreadableFile none of them counts as taken, and
  // the file is read no further.
  virtual void Take(const std::string& file, std::span<const RawRecord> records) = 0;
  // Returns once all that was taken is durable. Throws Interrupted if it is stopped in an outage.
  virtual void Flush() = 0;
};

// Throws Error for an argument that a follower cannot read, or that names nothing and will not be
// waited for.
void CheckFollowable(const std::vector<std::string>& arguments, const Paths& own, bool follow);

// Gives each record of files, folders and patterns to a destination at least once, through
// rotations and restarts. The saved position moves only behind records that are durable.
class Follower {
 public:
  // `positions` are a part of `state`. All must outlive the follower. `own` is as for FilePattern.
  Follower(const std::vector<std::string>& arguments, const Paths& own, const Scanning& scanning,
           FollowState& state, FollowState::Positions& positions);

  // Runs one round. False if there was nothing to read.
  bool Step(Destination& destination);
  // Steps until the stop or, if it does not follow, the end of what the files held at the start.
  void Run(Destination& destination);

  FileFindings findings() const;

 private:
  struct Followed {
    LogPosition& saved;
    std::unique_ptr<Log> log;
  };

  void Look();
  bool Read(Log& log, LogFile& file, Destination& destination);
  void Flush(Destination& destination);
  void Save();
  bool CaughtUp() const;

  const Scanning& scanning_;
  FollowState& state_;
  std::vector<Followed> logs_;
  RecordBatch batch_;
  size_t unsaved_bytes_ = 0;
  Interval save_period_{Millis(1000)};
  uint64_t held_back_ = 0;
  std::exception_ptr failure_;  // for after the next Save
};

}  // namespace calllog
