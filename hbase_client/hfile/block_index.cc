#include "hbase_client/hfile/block_index.h"

#include <utility>

#include "base/big_endian.h"

namespace calllog::hfile {
namespace {

// Hadoop's VInt, for lengths below 65,536.
void AppendHadoopLength(size_t length, std::string& out) {
  if (length > 255) {
    out += static_cast<char>(-114);
    AppendBigEndian<uint16_t>(length, out);
    return;
  }
  if (length > 127) out += static_cast<char>(-113);
  out += static_cast<char>(length);
}

constexpr size_t kLeafBytes = size_t{32} << 10;

void AppendHandle(BlockHandle handle, std::string& out) {
  AppendBigEndian<uint64_t>(handle.offset, out);
  AppendBigEndian<uint32_t>(handle.size, out);
}

}  // namespace

void BlockIndex::Add(BlockHandle data_block, const std::string& first_key) {
  if (open_.entries++ == 0) open_.first_key = first_key;
  ++blocks_;
  AppendBigEndian<uint32_t>(entries_.size(), entry_offsets_);
  AppendHandle(data_block, entries_);
  entries_ += first_key;
  if (entries_.size() >= kLeafBytes) WriteLeaf();
}

void BlockIndex::WriteLeaf() {
  AppendBigEndian<uint32_t>(entries_.size(), entry_offsets_);
  std::string leaf;
  AppendBigEndian<uint32_t>(open_.entries, leaf);
  leaf.append(std::exchange(entry_offsets_, {})).append(std::exchange(entries_, {}));
  open_.handle = file_.Write("IDXLEAF2", leaf);
  bytes_ += leaf.size();
  leaves_.push_back(std::exchange(open_, {}));
}

BlockHandle BlockIndex::Finish() {
  if (open_.entries > 0) WriteLeaf();
  std::string root;
  for (const Leaf& leaf : leaves_) {
    AppendHandle(leaf.handle, root);
    AppendHadoopLength(leaf.first_key.size(), root);
    root += leaf.first_key;
  }
  AppendMiddle(root);
  bytes_ += root.size();
  return file_.Write("IDXROOT2", root);
}

// Where the middle block's key is, at which HBase splits a region.
void BlockIndex::AppendMiddle(std::string& root) const {
  uint64_t entry = (blocks_ - 1) / 2;
  auto leaf = leaves_.begin();
  for (; entry >= leaf->entries; ++leaf) entry -= leaf->entries;
  AppendHandle(leaf->handle, root);
  AppendBigEndian<uint32_t>(entry, root);
}

}  // namespace calllog::hfile
