#include "hbase_client/hfile/block_file.h"

#include "base/big_endian.h"
#include "base/checksum.h"

namespace calllog::hfile {
namespace {

constexpr size_t kHeaderBytes = 33;
constexpr size_t kBytesPerChecksum = size_t{16} << 10;
constexpr uint8_t kCrc32 = 1;
constexpr uint64_t kNoBlock = UINT64_MAX;

}  // namespace

BlockHandle BlockFile::Write(std::string_view magic, std::string_view content) {
  const size_t checked = kHeaderBytes + content.size();
  const size_t checksums = (checked + kBytesPerChecksum - 1) / kBytesPerChecksum;
  uint64_t& previous = last_of_kind_.try_emplace(magic, kNoBlock).first->second;

  block_ = magic;
  AppendBigEndian<uint32_t>(content.size() + checksums * sizeof(uint32_t), block_);
  AppendBigEndian<uint32_t>(content.size(), block_);
  AppendBigEndian<uint64_t>(previous, block_);
  AppendBigEndian<uint8_t>(kCrc32, block_);
  AppendBigEndian<uint32_t>(kBytesPerChecksum, block_);
  AppendBigEndian<uint32_t>(checked, block_);
  block_ += content;
  for (size_t start = 0; start < checked; start += kBytesPerChecksum) {
    const auto chunk = std::string_view(block_.data(), checked).substr(start, kBytesPerChecksum);
    AppendBigEndian<uint32_t>(Crc32(chunk), block_);
  }
  file_.Write(block_);

  previous = size_;
  size_ += block_.size();
  return {previous, block_.size()};
}

File BlockFile::WriteTrailer(std::string_view trailer) {
  file_.Write(trailer);
  size_ += trailer.size();
  return std::move(file_);
}

}  // namespace calllog::hfile
