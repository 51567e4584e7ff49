#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "record/decoder.h"
#include "record/file_bytes.h"

namespace calllog {

// Cuts a file into lines at LF, CRLF or CR. NULs before a line are dropped: a crash leaves them,
// and so does a writer that goes on at its old place in a file that was truncated.
class LineReader {
 public:
  // A place in the text, which is the file after any unpacking and decoding.
  struct Place {
    bool operator==(const Place&) const = default;

    uint64_t offset = 0;
    uint64_t lines = 0;  // that end before it
  };

  static constexpr size_t kLongestLine = size_t{16} << 20;

  // Lines keep their bytes, so that one which does not fit `encoding` costs only itself. But an
  // encoding whose line ends are not those of ASCII, such as UTF-16, is decoded here.
  static bool Decodes(const std::string& encoding);

  LineReader(std::shared_ptr<const File> file, const std::string& encoding, const Stop& stop,
             size_t longest);
  LineReader(File file, const std::string& encoding, const Stop& stop)
      : LineReader(std::make_shared<File>(std::move(file)), encoding, stop, kLongestLine) {}

  // The next line that has a line end, without it. It lasts until the next call. A line over
  // `longest` comes in pieces. Throws UnreadableFile if the file is plainly no text.
  std::optional<std::string_view> NextEnded();
  // Whether that was a piece, and once there is none, whether the rest is.
  bool in_pieces() const { return in_pieces_; }
  // What follows the last line end, once NextEnded has given nothing.
  std::string_view rest() const { return std::string_view(buffer_).substr(start_); }

  // As NextEnded, but the rest is a line too, and one over `longest` throws UnreadableFile.
  std::optional<std::string_view> Next();

  // Moves forward to where an earlier reader of a regular file was.
  void SkipTo(const Place& place);

  Place place() const { return {buffer_offset_ + start_, number_}; }
  // The number of the last whole line given.
  uint64_t number() const { return number_; }
  bool decodes() const { return decoder_.has_value(); }
  const FileBytes& bytes() const { return bytes_; }

 private:
  bool Refill();
  void FindLineEnds(size_t from);

  FileBytes bytes_;
  const size_t longest_;
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  size_t start_ = 0;
  size_t next_lf_ = std::string::npos;
  size_t next_cr_ = std::string::npos;
  bool after_cr_ = false;
  bool after_piece_ = false;
  bool in_pieces_ = false;
  bool undecodable_ = false;
  uint64_t number_ = 0;
};

}  // namespace calllog
