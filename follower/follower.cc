#include "follower/follower.h"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/log.h"
#include "follower/folder_log.h"
#include "follower/rotating_log.h"

namespace calllog {
namespace {

constexpr Millis kPollPeriod(50);
constexpr size_t kBytesBetweenSaves = size_t{2} << 20;
constexpr uint64_t kMostUnreadableFiles = 1000;  // each stays in the state

}  // namespace

void CheckFollowable(const std::vector<std::string>& arguments, const Paths& own, bool follow) {
  if (std::ranges::contains(arguments, "-"))
    throw UsageError("standard input has no position to keep; name a file");
  for (const std::string& argument : arguments) {
    const auto pattern = FilePattern::Of(argument, own);
    if (!follow && !pattern) {
      const File must_exist(argument, O_RDONLY | O_NONBLOCK);
    } else if (!follow && pattern->Folders().empty()) {
      throw Error("there is no folder for {}", argument);
    } else if (pattern ? pattern->Files().empty() : !File::Examine(argument)) {
      log::Info("{} {}", follow ? "waiting for" : "there are no files in", argument);
    }
  }
}

Follower::Follower(const std::vector<std::string>& arguments, const Paths& own,
                   const Scanning& scanning, FollowState& state, FollowState::Positions& positions)
    : scanning_(scanning), state_(state) {
  AllowManyOpenFiles();
  std::set<std::string> keys;
  for (const std::string& argument : arguments) {
    const auto pattern = FilePattern::Of(argument, own);
    const std::string key =
        std::filesystem::absolute(pattern ? pattern->text() : argument).lexically_normal();
    if (!keys.insert(key).second) continue;
    LogPosition& saved = positions[key];
    if (pattern) {
      logs_.push_back({saved, std::make_unique<FolderLog>(*pattern, saved, scanning)});
    } else {
      logs_.push_back({saved, std::make_unique<RotatingLog>(key, saved, scanning)});
    }
  }
  Look();
  Save();
}

void Follower::Run(Destination& destination) {
  try {
    while (!scanning_.stop.requested() && (scanning_.follow || !CaughtUp())) {
      if (!Step(destination)) scanning_.stop.WaitFor(kPollPeriod);
    }
    Save();
  } catch (const Interrupted&) {
    log::Info("stopping in an outage; the next run reads what is left");
    if (!scanning_.follow) throw;
  }
  if (!scanning_.follow && !CaughtUp()) throw Interrupted();
}

bool Follower::Step(Destination& destination) {
  bool moved = false;
  for (const auto& [saved, log] : logs_) {
    for (LogFile& file : log->files()) {
      moved |= Read(*log, file, destination);
      if (batch_.full()) break;
    }
    if (batch_.full()) Flush(destination);  // and the next log has its turn
    moved |= log->HasWaiting();
  }
  Flush(destination);
  if (failure_) {
    Save();
    std::rethrow_exception(failure_);
  }
  if (!scanning_.stop.requested()) Look();
  return moved;
}

void Follower::Look() {
  FolderIndex folders;
  bool urgent = false;
  try {
    for (const auto& [saved, log] : logs_) urgent |= log->Look(folders);
  } catch (const Interrupted&) {
    return;
  }
  if (save_period_.Due() || urgent) Save();
}

bool Follower::Read(Log& log, LogFile& file, Destination& destination) {
  if (scanning_.stop.requested()) return false;
  const size_t earlier = batch_.records().size();
  const bool held_back = file.held_back();
  try {
    auto after = file.Read([&] { return log.Superseded(file); }, batch_);
    if (!after) return false;
    destination.Take(file.file()->name(), batch_.records().subspan(earlier));
    file.Advance(std::move(*after));
    if (file.held_back() && !held_back) ++held_back_;
  } catch (const Interrupted&) {
    return false;  // what was taken before is still flushed and saved
  } catch (const UnreadableFile& error) {
    file.Refuse();
    // A service that can never read its log must not look healthy.
    if (scanning_.follow && log.Names(file)) {
      failure_ = std::current_exception();
    } else {
      log.ReportUnreadable(error);
    }
    if (log.unreadable() >= kMostUnreadableFiles) {
      failure_ = std::make_exception_ptr(
          Error("too many files cannot be read; check the options, or name fewer files"));
    }
  }
  return true;
}

void Follower::Flush(Destination& destination) {
  if (batch_.bytes() == 0) return;
  destination.Flush();
  unsaved_bytes_ += batch_.bytes();
  batch_.Clear();
  if (unsaved_bytes_ >= kBytesBetweenSaves) Save();
}

void Follower::Save() {
  for (const auto& [saved, log] : logs_) saved = log->position();
  state_.Save();
  unsaved_bytes_ = 0;
}

bool Follower::CaughtUp() const {
  return std::ranges::all_of(logs_, [](const Followed& followed) {
    return !followed.log->HasWaiting() &&
           std::ranges::all_of(followed.log->files(), &LogFile::CaughtUp);
  });
}

FileFindings Follower::findings() const {
  FileFindings findings{.held_back = held_back_};
  for (const auto& [saved, log] : logs_) {
    findings.gaps += log->gaps();
    findings.unreadable += log->unreadable();
  }
  return findings;
}

}  // namespace calllog
