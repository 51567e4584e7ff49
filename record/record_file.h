#pragma once

#include <optional>
#include <string>

#include "record/file_parser.h"
#include "record/record_scanner.h"

namespace calllog {

// Reads one file or pipe once, from its start to its end.
class RecordFile {
 public:
  // `parser` must outlive it, and may serve one file after another.
  RecordFile(File file, FileParser& parser, const Stop& stop);

  // Reads up to `records` records into `sink`. False at the end. Throws UnreadableFile.
  bool Read(size_t records, RecordSink& sink);

  // Whether the last line was left unread, with a warning: it has no line end, and may still be
  // written.
  bool held_back() const { return ending_ == RecordScanner::Ending::kPaused; }
  const FileBytes& bytes() const { return scanner_.bytes(); }

 private:
  void Finish();

  FileParser& parser_;
  RecordScanner scanner_;
  bool begun_ = false;
  std::optional<RecordScanner::Ending> ending_;
};

// Whether a process has the file open for writing. Where the system does not tell: whether one
// wrote to it in the last day.
bool MayGrow(const File& file);

// How long ago the file was last written.
Clock::duration AgeOf(const File::Status& status);

void WarnOfHeldBackLine(const File& file, uint64_t line);

}  // namespace calllog
