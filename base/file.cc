#include "base/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace calllog {
namespace {

constexpr size_t kSmallFileBytes = size_t{64} << 20;

std::string Reason() { return std::generic_category().message(errno); }

struct flock WholeFile(bool exclusive) {
  struct flock range{};
  range.l_type = exclusive ? F_WRLCK : F_RDLCK;
  range.l_whence = SEEK_SET;
  return range;
}

File::Status ToStatus(const struct stat& status) {
  const bool regular = S_ISREG(status.st_mode);
  return {regular, status.st_nlink == 0, status.st_ino,
          regular ? static_cast<uint64_t>(status.st_size) : 0,
          status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec};
}

}  // namespace

File::File(const std::filesystem::path& path, int flags)
    : name_(path.string()), descriptor_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) Fail("open");
}

File::File(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {}
File File::Scratch(const std::filesystem::path& folder) {
  const auto path = (folder.empty() ? std::filesystem::temp_directory_path() : folder) /
                    fmt::format("calllog-scratch-{:08x}", std::random_device()());
  File file(path, O_RDWR | O_CREAT | O_EXCL);
  std::filesystem::remove(path);
  return file;
}

File File::StandardInput() { return {dup(STDIN_FILENO), "standard input"}; }
File File::StandardOutput() { return {dup(STDOUT_FILENO), "standard output"}; }

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(name_, other.name_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::Fail(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, name_, Reason());
}

std::optional<File::Status> File::Examine(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return ToStatus(status);
}

File::Status File::Examine() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) Fail("examine");
  return ToStatus(status);
}

bool File::AtItsPath() const {
  const auto at_path = Examine(name_);
  return at_path && at_path->inode == Examine().inode;
}

std::optional<bool> File::HasWriter() const {
  // A writer that comes during the lease causes a signal. Unlike SIGIO, this one is ignored.
  fcntl(descriptor_, F_SETSIG, SIGURG);
  if (fcntl(descriptor_, F_SETLEASE, F_RDLCK) != 0) {
    return errno == EAGAIN ? std::optional(true) : std::nullopt;
  }
  if (fcntl(descriptor_, F_SETLEASE, F_UNLCK) != 0) Fail("end the lease on");
  return false;
}

std::string File::ReadAt(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t count = pread(descriptor_, bytes.data(), size, static_cast<off_t>(offset));
  if (count < 0) Fail("read");
  bytes.resize(static_cast<size_t>(count));
  return bytes;
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (count < 0 && errno == EPIPE) {
      // SIGPIPE is ignored for the sake of sockets. Here it is the quiet end that `head` expects.
      std::signal(SIGPIPE, SIG_DFL);
      std::raise(SIGPIPE);
    }
    if (count < 0) Fail("write to");
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

void File::Truncate(uint64_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) Fail("truncate");
}

void File::Sync() const {
  if (fsync(descriptor_) != 0) Fail("sync");
}

void File::StartSync() const {
  if (sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE) != 0) Fail("sync");
}

void File::Lock(bool exclusive) const {
  struct flock range = WholeFile(exclusive);
  if (TEMP_FAILURE_RETRY(fcntl(descriptor_, F_OFD_SETLKW, &range)) != 0) Fail("lock");
}

bool File::TryLock() const {
  struct flock range = WholeFile(true);
  if (fcntl(descriptor_, F_OFD_SETLK, &range) == 0) return true;
  if (errno != EAGAIN) Fail("lock");
  return false;
}

bool File::LockedByAnother() const {
  struct flock range = WholeFile(false);
  if (fcntl(descriptor_, F_OFD_GETLK, &range) != 0) Fail("examine the lock of");
  return range.l_type != F_UNLCK;
}

void SyncParent(const std::filesystem::path& path) {
  File(std::filesystem::absolute(path).parent_path(), O_RDONLY | O_DIRECTORY).Sync();
}

void Rename(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) {
    throw Error("cannot replace {}: {}", to.string(), Reason());
  }
  SyncParent(to);
}

void MakeFolders(const std::filesystem::path& path) {
  std::filesystem::path folder;
  for (const auto& part : path) {
    folder /= part;
    if (mkdir(folder.c_str(), S_IRWXU) == 0) {
      SyncParent(folder);
    } else if (errno != EEXIST) {
      throw Error("cannot make the folder {}: {}", folder.string(), Reason());
    }
  }
}

void AllowManyOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string ReadFile(const std::filesystem::path& path) {
  const File file(path, O_RDONLY);
  std::string content;
  std::array<char, 4096> block{};
  while (const ssize_t count = read(file.descriptor(), block.data(), block.size())) {
    if (count < 0) throw Error("cannot read {}: {}", file.name(), Reason());
    content.append(block.data(), static_cast<size_t>(count));
    if (content.size() > kSmallFileBytes) throw Error("{} is larger than 64 MiB", file.name());
  }
  return content;
}

}  // namespace calllog
