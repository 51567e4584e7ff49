#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/stop.h"

namespace calllog {

// The rest of one file cannot be read. Other files still may.
class UnreadableFile : public Error {
 public:
  using Error::Error;
};

// These two are for regular files.
bool IsGzip(const File& file);
void Rewind(const File& file);

// The content of a file or pipe, unpacked if it is gzip. Unlike gzread, it hands over what a pipe
// has so far.
class FileBytes {
 public:
  // Reads from where the descriptor stands.
  FileBytes(std::shared_ptr<const File> file, const Stop& stop);
  FileBytes(const FileBytes&) = delete;
  ~FileBytes();

  // The next block, which lasts until the next call; empty at the end. Throws UnreadableFile for
  // damaged gzip, and Interrupted once the stop is requested.
  std::string_view Next();

  // Goes on at `offset` of a regular file. False if that takes reading up to it.
  bool Seek(uint64_t offset);

  // Whether a regular file holds more than has been read.
  bool HasGrown() const;

  const File& file() const { return *file_; }
  const std::string& name() const { return file_->name(); }
  uint64_t file_bytes_read() const { return file_bytes_read_; }

 private:
  std::string_view ReadBlock();
  std::string_view Unpack(z_stream& stream);

  const std::shared_ptr<const File> file_;
  const Stop& stop_;
  uint64_t file_bytes_read_ = 0;
  std::string block_;
  std::string unpacked_;
  std::optional<z_stream> gzip_;
  bool inside_gzip_member_ = false;
};

}  // namespace calllog
