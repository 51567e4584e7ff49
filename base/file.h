#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace calllog {

// An open file or folder. Methods throw Error with its name and the system's reason.
class File {
 public:
  struct Status {
    bool operator==(const Status&) const = default;

    bool regular = false;
    bool deleted = false;
    uint64_t inode = 0;
    uint64_t size = 0;     // zero for anything but a regular file
    int64_t modified = 0;  // nanoseconds since 1970
  };

  // `flags` are those of open(2). A new file is its owner's alone: calls are personal data.
  File(const std::filesystem::path& path, int flags);
  // An empty file without a name, which not even a killed process leaves behind. An empty `folder`
  // means TMPDIR.
  static File Scratch(const std::filesystem::path& folder);
  static File StandardInput();
  static File StandardOutput();

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  // Nothing if `path` cannot be reached.
  static std::optional<Status> Examine(const std::filesystem::path& path);
  Status Examine() const;
  uint64_t Size() const { return Examine().size; }
  // False once it, or a folder above it, has been removed or renamed.
  bool AtItsPath() const;
  // Whether any process has it open for writing. Only its owner and root are told.
  std::optional<bool> HasWriter() const;

  std::string ReadAt(uint64_t offset, size_t size) const;
  void Write(std::string_view bytes) const;
  void Truncate(uint64_t size) const;
  void Sync() const;
  // Starts writing to the disk in the background, so that a later Sync has less to wait for.
  void StartSync() const;

  // Waits for an advisory lock, which lasts until this is closed.
  void Lock(bool exclusive) const;
  // An exclusive lock, or false when another File holds one.
  bool TryLock() const;
  bool LockedByAnother() const;

 private:
  File(int descriptor, std::string name);
  [[noreturn]] void Fail(std::string_view action) const;

  std::string name_;
  int descriptor_;
};

// Makes the entry of a new file or folder survive a power cut.
void SyncParent(const std::filesystem::path& path);

// Replaces `to`, atomically and durably.
void Rename(const std::filesystem::path& from, const std::filesystem::path& to);

// Makes the missing folders of `path`, durably and for their owner alone.
void MakeFolders(const std::filesystem::path& path);

// Raises the limit of open files as far as the system allows.
void AllowManyOpenFiles();

// The whole of a small file, or of a pipe.
std::string ReadFile(const std::filesystem::path& path);

}  // namespace calllog
