#include "hbase_client/hfile/writer.h"

#include <chrono>
#include <map>
#include <utility>

#include "base/big_endian.h"
#include "base/text.h"
#include "base/varint.h"

namespace calllog::hfile {
namespace {

constexpr size_t kPlainBlockBytes = size_t{64} << 10;  // as HBase counts: before encoding
constexpr uint8_t kPut = 4;
constexpr uint16_t kPrefixEncoding = 2;
constexpr size_t kTrailerBytes = 4096;
constexpr uint32_t kVersion = 0x03000003;  // minor in the highest byte, then major

// The fields of FileTrailerProto.
enum TrailerField {
  kFileInfoOffset = 1,
  kLoadOnOpenOffset,
  kIndexBytes,
  kUncompressedBytes,
  kRootEntries,
  kMetaEntries,
  kCells,
  kIndexLevels,
  kFirstBlockOffset,
  kLastBlockOffset,
  kComparator,
  kCompression,
};

constexpr uint64_t kUncompressed = 2;

void AppendField(int field, uint64_t number, std::string& message) {
  message += static_cast<char>(field << 3);
  AppendVarint(number, message);
}

void AppendField(int field, std::string_view bytes, std::string& message) {
  message += static_cast<char>(field << 3 | 2);
  AppendSized(bytes, message);
}

}  // namespace

Writer::Writer(File file, uint64_t timestamp)
    : file_(std::move(file)),
      timestamp_(timestamp),
      key_end_(BigEndian<uint64_t>(timestamp) + BigEndian<uint8_t>(kPut)) {}

uint64_t Writer::Now() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<uint64_t>(std::chrono::floor<std::chrono::milliseconds>(now).count());
}

void Writer::Add(std::string_view row, const CellRef& cell) {
  key_.clear();
  AppendBigEndian<uint16_t>(row.size(), key_);
  key_ += row;
  AppendBigEndian<uint8_t>(cell.family.size(), key_);
  key_.append(cell.family).append(cell.qualifier).append(key_end_);

  size_t shared = 0;
  if (block_.empty()) {
    first_key_ = key_;
  } else {
    shared = SharedBytes(last_key_, {key_.data(), key_.size() - key_end_.size()});
  }
  AppendVarint(key_.size() - shared, block_);
  AppendVarint(cell.value.size(), block_);
  AppendVarint(shared, block_);
  block_.append(key_, shared).append(cell.value);

  ++cells_;
  key_bytes_ += key_.size();
  value_bytes_ += cell.value.size();
  plain_block_bytes_ += 2 * sizeof(uint32_t) + key_.size() + cell.value.size();
  std::swap(key_, last_key_);
  if (plain_block_bytes_ >= kPlainBlockBytes) WriteBlock();
}

void Writer::WriteBlock() {
  std::string content = BigEndian<uint16_t>(kPrefixEncoding);
  AppendBigEndian<uint32_t>(plain_block_bytes_, content);
  last_block_ = file_.Write("DATABLKE", content.append(block_));
  index_.Add(last_block_, first_key_);
  block_.clear();
  plain_block_bytes_ = 0;
}

std::string Writer::FileInfo() const {
  const std::string time = BigEndian<uint64_t>(timestamp_);
  const std::map<std::string_view, std::string> entries = {
      {"BULKLOAD_TIMESTAMP", time},
      {"DATA_BLOCK_ENCODING", "PREFIX"},
      {"EARLIEST_PUT_TS", time},
      {"TIMERANGE", time + time},
      {"hfile.AVG_KEY_LEN", BigEndian<uint32_t>(key_bytes_ / cells_)},
      {"hfile.AVG_VALUE_LEN", BigEndian<uint32_t>(value_bytes_ / cells_)},
      {"hfile.CREATE_TIME_TS", time},
      {"hfile.LASTKEY", last_key_}};
  std::string message;
  for (const auto& [key, value] : entries) {
    std::string pair;
    AppendField(1, key, pair);
    AppendField(2, value, pair);
    AppendField(1, pair, message);
  }
  std::string info = "PBUF";
  AppendSized(message, info);
  return info;
}

File Writer::Finish() {
  if (!block_.empty()) WriteBlock();
  const BlockHandle root = index_.Finish();
  file_.Write("IDXROOT2", "");  // of the meta blocks
  const BlockHandle info = file_.Write("FILEINF2", FileInfo());

  std::string fields;
  AppendField(kFileInfoOffset, info.offset, fields);
  AppendField(kLoadOnOpenOffset, root.offset, fields);
  AppendField(kIndexBytes, index_.bytes(), fields);
  AppendField(kUncompressedBytes, file_.size() + kTrailerBytes, fields);
  AppendField(kRootEntries, index_.root_entries(), fields);
  AppendField(kMetaEntries, uint64_t{0}, fields);
  AppendField(kCells, cells_, fields);
  AppendField(kIndexLevels, BlockIndex::kLevels, fields);
  AppendField(kFirstBlockOffset, uint64_t{0}, fields);
  AppendField(kLastBlockOffset, last_block_.offset, fields);
  AppendField(kComparator, "org.apache.hadoop.hbase.KeyValue$KVComparator", fields);
  AppendField(kCompression, kUncompressed, fields);
  std::string trailer = "TRABLK\"$";
  AppendSized(fields, trailer);
  trailer.resize(kTrailerBytes - sizeof kVersion);
  return file_.WriteTrailer(trailer + BigEndian<uint32_t>(kVersion));
}

}  // namespace calllog::hfile
