#pragma once

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "follower/file_findings.h"

namespace calllog::cli {

// The end of a command that read files, of which `faults` records were rejected or are missing. A
// service that was asked to stop has done no wrong.
inline ExitStatus StatusAfter(const FileFindings& findings, uint64_t faults, bool follow) {
  if (follow) return ExitStatus::kDone;
  if (findings.unreadable > 0) {
    throw Error("{} could not be read to the end; see above", Counted(findings.unreadable, "file"));
  }
  return findings.gaps + findings.held_back + faults > 0 ? ExitStatus::kDoneWithFindings
                                                         : ExitStatus::kDone;
}

}  // namespace calllog::cli
