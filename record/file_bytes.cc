#include "record/file_bytes.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace calllog {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10;
constexpr std::string_view kGzipMagic = "\x1F\x8B";
constexpr int kGzipWindowBits = 16 + MAX_WBITS;

void SetInput(z_stream& stream, std::string& block, size_t size) {
  stream.next_in = reinterpret_cast<Bytef*>(block.data());
  stream.avail_in = static_cast<uInt>(size);
}

// A folder may hold very many small files.
size_t BlockBytesFor(const File::Status& status) {
  constexpr size_t kLeast = 4096;
  return status.regular ? std::clamp<size_t>(status.size, kLeast, kBlockBytes) : kBlockBytes;
}

}  // namespace

bool IsGzip(const File& file) { return file.ReadAt(0, kGzipMagic.size()) == kGzipMagic; }

void Rewind(const File& file) { lseek(file.descriptor(), 0, SEEK_SET); }

FileBytes::FileBytes(std::shared_ptr<const File> file, const Stop& stop)
    : file_(std::move(file)), stop_(stop), block_(BlockBytesFor(file_->Examine()), '\0') {}

FileBytes::~FileBytes() {
  if (gzip_) inflateEnd(&*gzip_);
}

std::string_view FileBytes::Next() {
  if (stop_.requested()) throw Interrupted();
  if (gzip_) return Unpack(*gzip_);
  const bool first = file_bytes_read_ == 0;
  const std::string_view block = ReadBlock();
  if (!first || !block.starts_with(kGzipMagic)) return block;

  z_stream& stream = gzip_.emplace();
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  SetInput(stream, block_, block.size());
  unpacked_.resize(std::min(kBlockBytes, 8 * block_.size()));
  return Unpack(stream);
}

bool FileBytes::Seek(uint64_t offset) {
  if (IsGzip(*file_)) return false;
  lseek(file_->descriptor(), static_cast<off_t>(offset), SEEK_SET);
  file_bytes_read_ = offset;
  return true;
}

bool FileBytes::HasGrown() const {
  return static_cast<off_t>(file_->Size()) > lseek(file_->descriptor(), 0, SEEK_CUR);
}

std::string_view FileBytes::ReadBlock() {
  pollfd readable{.fd = file_->descriptor(), .events = POLLIN, .revents = 0};
  while (poll(&readable, 1, 100) == 0) {
    if (stop_.requested()) throw Interrupted();
  }
  const ssize_t size = TEMP_FAILURE_RETRY(read(file_->descriptor(), block_.data(), block_.size()));
  if (size < 0)
    throw UnreadableFile("cannot read {}: {}", name(), std::generic_category().message(errno));
  file_bytes_read_ += static_cast<size_t>(size);
  return {block_.data(), static_cast<size_t>(size)};
}

std::string_view FileBytes::Unpack(z_stream& stream) {
  stream.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
  stream.avail_out = static_cast<uInt>(unpacked_.size());
  while (stream.avail_out == unpacked_.size()) {
    if (stream.avail_in == 0) SetInput(stream, block_, ReadBlock().size());
    if (stream.avail_in == 0 && !inside_gzip_member_) return {};
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      throw UnreadableFile("{}: the gzip data is {}", name(),
                           result == Z_BUF_ERROR ? "cut off" : "damaged");
    }
    inside_gzip_member_ = result == Z_OK;
    if (result == Z_STREAM_END) inflateReset(&stream);
  }
  return {unpacked_.data(), unpacked_.size() - stream.avail_out};
}

}  // namespace calllog
