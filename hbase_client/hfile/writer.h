#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "hbase_client/hfile/block_index.h"
#include "hbase_client/row.h"

namespace calllog::hfile {

// Writes an HFile of version 3, as the appendix "HFile format" of HBase's reference guide describes
// it: data blocks in the PREFIX encoding, CRC32 checksums, and no tags or Bloom filter.
class Writer {
 public:
  // All cells get `timestamp`, in milliseconds since 1970.
  explicit Writer(File file, uint64_t timestamp = Now());
  static uint64_t Now();

  // Cells must be of one family, and come in order of row and qualifier.
  void Add(std::string_view row, const CellRef& cell);

  // Needs at least one cell. Until it returns, HBase refuses the file. It does not sync.
  File Finish();

  uint64_t size() const { return file_.size(); }
  const File& file() const { return file_.file(); }

 private:
  void WriteBlock();
  std::string FileInfo() const;

  BlockFile file_;
  BlockIndex index_{file_};
  const uint64_t timestamp_;
  std::string key_end_;  // the timestamp and the type

  std::string block_;
  std::string first_key_;
  std::string last_key_;
  std::string key_;
  uint64_t plain_block_bytes_ = 0;

  BlockHandle last_block_;
  uint64_t cells_ = 0;
  uint64_t key_bytes_ = 0;
  uint64_t value_bytes_ = 0;
};

}  // namespace calllog::hfile
