#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/stop.h"
#include "record/record_scanner.h"

namespace calllog {

// A place in a log file, and enough of the file's content to know it under any name.
struct Checkpoint {
  bool operator==(const Checkpoint&) const = default;

  // Takes the fingerprints of `file` at its start and before `tail_end`.
  void Learn(const File& file);

  // Whether `file` has the same bytes there.
  bool Fits(const File& file) const;
  // Where to go on in `file`, if it is this one, a copy of it, or a copy that gzip has packed.
  std::optional<Checkpoint> PlaceIn(const std::shared_ptr<const File>& file,
                                    const Stop& stop) const;
  // Whether `file` is a copy that was taken before this place was reached.
  bool IsPastEndOfCopy(const File& file) const;

  std::string name;  // that the file had when it was first read
  uint64_t inode = 0;
  int64_t modified = 0;  // as in File::Status
  RecordScanner::Position position;
  uint64_t size_read = 0;  // while the file is no larger, there is nothing more in it
  uint64_t head_size = 0;
  uint64_t tail_end = 0;
  uint32_t head_crc = 0;
  uint32_t tail_crc = 0;
  bool is_log = false;    // written line by line, so a last line without a line end is cut off
  bool finished = false;  // all of it was read, and no more is expected
};

// How far the files of a log have been read.
struct LogPosition {
  bool operator==(const LogPosition&) const = default;

  int64_t since = 0;  // files from before this time are history, unless they have a checkpoint
  std::vector<uint64_t> folders;  // for a pattern: the inodes of those to which `since` applies
  std::vector<Checkpoint> files;
};

}  // namespace calllog
