#include "record/record_file.h"

#include <utility>

#include "base/log.h"

namespace calllog {

RecordFile::RecordFile(File file, FileParser& parser, const Stop& stop)
    : parser_(parser),
      scanner_(std::make_shared<File>(std::move(file)), parser.encoding(), parser.parser(), stop) {}

bool RecordFile::Read(size_t records, RecordSink& sink) {
  if (!std::exchange(begun_, true)) parser_.Begin(bytes().name(), sink);
  for (; records > 0; --records) {
    if (const RawRecord* record = scanner_.Next()) {
      parser_.Parse(*record);
    } else if (ending_) {
      return false;
    } else {
      Finish();
    }
  }
  return true;
}

void RecordFile::Finish() {
  const File& file = bytes().file();
  // In this order, or a writer could end the line and close the file between the two questions.
  const bool growing =
      scanner_.unended() && file.Examine().regular && (MayGrow(file) || bytes().HasGrown());
  ending_ = growing ? RecordScanner::Ending::kPaused : RecordScanner::Ending::kWhole;
  scanner_.Finish(*ending_);
  if (growing) WarnOfHeldBackLine(file, scanner_.lines() + 1);
}

bool MayGrow(const File& file) {
  return file.HasWriter().value_or(AgeOf(file.Examine()) < std::chrono::days(1));
}

Clock::duration AgeOf(const File::Status& status) {
  return std::chrono::system_clock::now().time_since_epoch() -
         std::chrono::nanoseconds(status.modified);
}

void WarnOfHeldBackLine(const File& file, uint64_t line) {
  log::Warning(
      "{}:{}: held back, since it has no line end and may still be written; if it is whole, end "
      "the line or pipe the file into calllog replay -",
      file.name(), line);
}

}  // namespace calllog
