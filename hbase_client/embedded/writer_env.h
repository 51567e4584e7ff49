#pragma once

#include <fcntl.h>
#include <rocksdb/env.h>

#include <filesystem>
#include <memory>
#include <string>

#include "base/error.h"
#include "base/file.h"

namespace calllog {

// The files of a database, as its writer sees them.
class WriterEnv : public rocksdb::EnvWrapper {
 public:
  // Readers hold a shared lock on `opening_lock` while they open the database.
  explicit WriterEnv(const std::filesystem::path& opening_lock)
      : EnvWrapper(Env::Default()), opening_lock_(opening_lock, O_RDWR | O_CREAT) {}

  // RocksDB goes on writing to open files whose folder is gone, and would tidy up a new database
  // at the same path as if that were its own.
  rocksdb::Status StillInPlace() const {
    return opening_lock_.AtItsPath() ? rocksdb::Status::OK()
                                     : rocksdb::Status::IOError("the folder was removed");
  }

  rocksdb::Status NewWritableFile(const std::string& name,
                                  std::unique_ptr<rocksdb::WritableFile>* file,
                                  const rocksdb::EnvOptions& options) override {
    const rocksdb::Status status = StillInPlace();
    return status.ok() ? EnvWrapper::NewWritableFile(name, file, options) : status;
  }

  // A reader first lists the files and then opens them. Were a write-ahead log deleted in between,
  // it would miss rows without noticing.
  rocksdb::Status DeleteFile(const std::string& name) override {
    try {
      const File lock(opening_lock_.name(), O_RDWR);
      lock.Lock(/*exclusive=*/true);
      const rocksdb::Status status = StillInPlace();
      return status.ok() ? EnvWrapper::DeleteFile(name) : status;
    } catch (const Error& error) {
      return rocksdb::Status::IOError(error.what());
    }
  }

 private:
  const File opening_lock_;
};

}  // namespace calllog
