#include "consumer/file_source.h"

#include <fcntl.h>

#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "record/record_file.h"

namespace calllog {
namespace {

File Open(const std::string& path) {
  return path == "-" ? File::StandardInput() : File(path, O_RDONLY);
}

class FileSource : public Source {
 public:
  FileSource(std::vector<std::string> paths, uint64_t total, const InputSettings& input,
             const Layout& layout, bool dead_letters, const Stop& stop)
      : paths_(std::move(paths)),
        total_(total),
        dead_letters_(dead_letters),
        stop_(stop),
        parser_(input, layout, dead_letters) {}

  bool Read(size_t records, RecordSink& sink) override {
    try {
      if (dead_letters_ ? ReadLetters(records, sink) : ReadRecords(records, sink)) return true;
    } catch (const UnreadableFile& error) {
      log::Write(log::Level::kError, error.what());
      ++findings_.unreadable;
    }
    finished_bytes_ = done();
    records_.reset();
    letters_.reset();
    return ++current_ < paths_.size();
  }

  uint64_t done() const override {
    if (records_) return finished_bytes_ + records_->bytes().file_bytes_read();
    return finished_bytes_ + (letters_ ? letters_->bytes().file_bytes_read() : 0);
  }

  uint64_t total() const override { return total_; }
  FileFindings findings() const override { return findings_; }

 private:
  bool ReadRecords(size_t count, RecordSink& sink) {
    if (!records_) records_.emplace(Open(paths_[current_]), parser_, stop_);
    if (records_->Read(count, sink)) return true;
    if (records_->held_back()) {
      ++findings_.held_back;
    } else if (const auto diagnosis = parser_.Diagnosis()) {
      log::Warning("nothing in {} is a call: {}", records_->bytes().name(), *diagnosis);
    }
    return false;
  }

  bool ReadLetters(size_t count, RecordSink& sink) {
    if (!letters_) {
      letters_.emplace(Open(paths_[current_]), "", stop_);
      parser_.Begin(letters_->bytes().name(), sink);
    }
    for (; count > 0; --count) {
      const auto line = letters_->Next();
      if (!line) return false;
      if (!Trim(*line).empty()) parser_.Parse({*line, letters_->number()});
    }
    return true;
  }

  const std::vector<std::string> paths_;
  const uint64_t total_;
  const bool dead_letters_;
  const Stop& stop_;
  FileParser parser_;

  size_t current_ = 0;
  uint64_t finished_bytes_ = 0;
  FileFindings findings_;
  std::optional<RecordFile> records_;
  std::optional<LineReader> letters_;
};

}  // namespace

uint64_t CheckFiles(const std::vector<std::string>& paths) {
  uint64_t total = 0;
  bool known = true;
  for (const std::string& path : paths) {
    // Opening a pipe just to look would disturb its writer.
    const bool pipe = std::filesystem::is_fifo(path == "-" ? "/dev/stdin" : path);
    known &= !pipe;
    if (!pipe) total += Open(path).Size();
  }
  return known ? total : 0;
}

std::unique_ptr<Source> MakeFileSource(std::vector<std::string> paths, uint64_t total,
                                       const InputSettings& input, const Layout& layout,
                                       bool dead_letters, const Stop& stop) {
  return std::make_unique<FileSource>(std::move(paths), total, input, layout, dead_letters, stop);
}

}  // namespace calllog
