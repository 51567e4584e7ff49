#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace calllog {

// Sorts any number of entries by their bytes, in bounded memory. They go through a scratch file
// that has no name, so not even a killed process leaves them behind. A few entries need no file.
class Sorter {
 public:
  class Reader;

  // The file is made in `folder`, when the first entries are written. Empty means TMPDIR.
  explicit Sorter(std::filesystem::path folder = {}, size_t memory = size_t{32} << 20)
      : folder_(std::move(folder)), memory_(memory) {}

  // For any number of threads.
  void Add(std::string_view entry);

  // Ends the adding. Then any number of Readers may read at once.
  void Finish();
  // Ends it too, and does the merging now, so that each of several Readers is spared it.
  void FinishAndMerge();

 private:
  // Entries in order, each stored as its difference from the one before.
  struct Run {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  struct Entry {
    uint64_t head;  // its first bytes after those that all entries share
    uint32_t start;
    uint32_t size;
  };

  class RunWriter;

  void SortEntries();
  std::string_view TextOf(const Entry& entry) const {
    return {bytes_.data() + entry.start, entry.size};
  }
  void WriteRun();

  const std::filesystem::path folder_;
  const size_t memory_;
  std::mutex mutex_;
  std::string bytes_;
  std::vector<Entry> entries_;
  std::optional<File> file_;
  std::vector<Run> runs_;
};

// Gives the entries in order, equal ones included. The sorter must outlive it.
class Sorter::Reader {
 public:
  explicit Reader(const Sorter& sorter);

  // Nothing at the end. The entry lasts until the next call.
  std::optional<std::string_view> Next();

 private:
  struct Cursor {
    Run unread;
    std::string block;
    size_t taken = 0;
    std::string entry;
  };

  bool Advance(Cursor& cursor) const;
  std::string_view Buffered(Cursor& cursor, size_t bytes) const;

  const Sorter& sorter_;
  std::vector<Cursor> cursors_;
  std::vector<Cursor*> heap_;
  Cursor* current_ = nullptr;
  size_t next_in_memory_ = 0;
};

}  // namespace calllog
