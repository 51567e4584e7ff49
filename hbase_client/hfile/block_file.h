#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/file.h"

namespace calllog::hfile {

struct BlockHandle {
  uint64_t offset = 0;
  uint64_t size = 0;  // with header and checksums
};

// Writes uncompressed blocks, each with its header and checksums.
class BlockFile {
 public:
  explicit BlockFile(File file) : file_(std::move(file)) {}

  // `magic` names the kind of block, in eight bytes that outlive this.
  BlockHandle Write(std::string_view magic, std::string_view content);
  // Ends the file, and gives it back.
  File WriteTrailer(std::string_view trailer);

  uint64_t size() const { return size_; }
  const File& file() const { return file_; }

 private:
  File file_;
  uint64_t size_ = 0;
  std::map<std::string_view, uint64_t> last_of_kind_;
  std::string block_;
};

}  // namespace calllog::hfile
