#include "follower/checkpoint.h"

#include <algorithm>

#include "base/checksum.h"

namespace calllog {
namespace {

constexpr uint64_t kFingerprintBytes = 1024;

uint32_t CrcBefore(const File& file, uint64_t offset) {
  const uint64_t size = std::min(offset, kFingerprintBytes);
  return Crc32(file.ReadAt(offset - size, size));
}

bool FitsUnpacked(const Checkpoint& checkpoint, const std::shared_ptr<const File>& file,
                  const Stop& stop) {
  if (!IsGzip(*file)) return false;
  Rewind(*file);
  FileBytes bytes(file, stop);
  std::string window;  // the last that were unpacked, up to `end`
  uint64_t end = 0;
  const auto crc_before = [&](uint64_t offset) -> std::optional<uint32_t> {
    while (end < offset) {
      const std::string_view block = bytes.Next();
      if (block.empty()) return std::nullopt;
      window.erase(0, window.size() - std::min(window.size(), kFingerprintBytes)).append(block);
      end += block.size();
    }
    const uint64_t size = std::min(offset, kFingerprintBytes);
    return Crc32(std::string_view(window).substr(window.size() - (end - offset) - size, size));
  };
  try {
    return crc_before(checkpoint.head_size) == checkpoint.head_crc &&
           crc_before(checkpoint.tail_end) == checkpoint.tail_crc;
  } catch (const UnreadableFile&) {
    return false;  // reading it will say why
  }
}

}  // namespace

void Checkpoint::Learn(const File& file) {
  const File::Status status = file.Examine();
  inode = status.inode;
  modified = status.modified;
  const std::string head = file.ReadAt(0, kFingerprintBytes);
  head_size = head.size();
  head_crc = Crc32(head);
  tail_crc = CrcBefore(file, tail_end);
}

bool Checkpoint::Fits(const File& file) const {
  return file.Size() >= tail_end && CrcBefore(file, head_size) == head_crc &&
         CrcBefore(file, tail_end) == tail_crc;
}

std::optional<Checkpoint> Checkpoint::PlaceIn(const std::shared_ptr<const File>& file,
                                              const Stop& stop) const {
  Checkpoint place = *this;
  if (Fits(*file)) {
    // A copy can end anywhere.
    place.is_log |= position.next.offset > 0 && inode != file->Examine().inode && !IsGzip(*file);
    return place;
  }
  if (!FitsUnpacked(*this, file, stop)) return std::nullopt;
  place.size_read = place.tail_end = 0;
  return place;
}

bool Checkpoint::IsPastEndOfCopy(const File& file) const {
  return head_size == kFingerprintBytes && file.Size() < tail_end &&
         CrcBefore(file, head_size) == head_crc;
}

}  // namespace calllog
