#pragma once

#include <cstdint>

namespace calllog {

// What kept lines of files from being read. Each has been logged.
struct FileFindings {
  uint64_t gaps = 0;        // places where lines may be gone
  uint64_t held_back = 0;   // last lines that their writers may not have finished
  uint64_t unreadable = 0;  // files that could not be read to their end
};

}  // namespace calllog
