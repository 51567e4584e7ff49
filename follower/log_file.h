#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "follower/checkpoint.h"
#include "follower/record_batch.h"
#include "record/record_scanner.h"

namespace calllog {

// What is the same for all files of a run.
struct Scanning {
  std::string encoding;
  const Parser& parser;
  bool follow;
  const Stop& stop;
};

// One file, which is read from a checkpoint on while it may still grow.
class LogFile {
 public:
  // Whether the file's writer seems to have moved on to a newer one.
  using Superseded = std::function<bool()>;

  // `scanning` must outlive it.
  LogFile(std::shared_ptr<const File> file, Checkpoint checkpoint, const Scanning& scanning);

  // Adds the next records to `batch`, and returns the checkpoint that holds once they are taken;
  // nothing if the file has no more for now. Throws UnreadableFile.
  std::optional<Checkpoint> Read(const Superseded& superseded, RecordBatch& batch);
  void Advance(Checkpoint after) { checkpoint_ = std::move(after); }
  // It is read no further, and its checkpoint stays.
  void Refuse();

  // False once the file has been truncated, even if it has grown again.
  bool Intact() const { return checkpoint_.Fits(*file_); }
  bool AllRead() const { return file_->Size() <= checkpoint_.size_read; }
  // Whether it has nothing to give in this run, unless it is followed and grows or time passes.
  bool Idle() const { return scanning_.follow ? refused_ || AllRead() || Stalled() : CaughtUp(); }
  // Whether all that it held when it was opened is read, held back or refused.
  bool CaughtUp() const {
    return refused_ || held_back_ || checkpoint_.size_read >= goal_ || AllRead();
  }
  // Whether it has kept its size for so long.
  bool QuietFor(Millis duration);

  void set_finished(bool finished) { checkpoint_.finished = finished; }
  void set_is_log() { checkpoint_.is_log = true; }
  bool held_back() const { return held_back_; }
  bool refused() const { return refused_; }
  Clock::time_point grew() const { return grew_; }
  const std::shared_ptr<const File>& file() const { return file_; }
  const Checkpoint& checkpoint() const { return checkpoint_; }

 private:
  using Ending = RecordScanner::Ending;

  // Reading again is of use only with another size or ending.
  struct Stall {
    uint64_t size;
    Ending ending;
  };

  bool IsPacked() const;
  void NotePause();
  bool Stalled() const { return stalled_ && stalled_->size == file_->Size(); }
  bool Start(const Superseded& superseded);
  bool Scan(const Superseded& superseded, RecordBatch& batch);
  Ending EndingNow(const Superseded& superseded);
  void Finish(Ending ending);
  Checkpoint CheckpointNow(bool at_end);

  const std::shared_ptr<const File> file_;
  const Scanning& scanning_;
  Checkpoint checkpoint_;
  const uint64_t goal_;
  uint64_t size_seen_;
  Clock::time_point grew_;

  std::optional<RecordScanner> scanner_;  // until it reaches the end
  std::optional<Ending> ending_;          // once it has
  std::optional<Stall> stalled_;
  std::exception_ptr failure_;
  bool held_back_ = false;
  bool refused_ = false;
};

// For a writer to finish its line in a file that was rotated.
inline constexpr Millis kLastWords(5000);

// Null if there is no such file any more. Throws UnreadableFile.
std::shared_ptr<const File> OpenIfThere(const std::filesystem::path& path);

// Whether it is gzip that its writer may not have finished.
bool IsBeingPacked(const File& file);

}  // namespace calllog
