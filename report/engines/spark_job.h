#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/stop.h"

namespace calllog {

// Spark has refused a request.
class SparkError : public Error {
 public:
  SparkError(std::string_view message, int line) : Error("{}", message), line_(line) {}

  // In the statement, from 1.
  int line() const { return line_; }

 private:
  int line_;
};

// The Spark driver that runs report/spark_job, which describes the requests. It is a child process,
// and ends with this object or with the stop. For any number of threads.
class SparkJob {
 public:
  using Json = nlohmann::json;
  using OnRow = std::function<void(const Json&)>;

  // `arguments` are for spark-submit. The job starts with `settings`, unless Spark has others.
  SparkJob(const std::vector<std::string>& arguments,
           const std::map<std::string, std::string>& settings, const Stop& stop);
  ~SparkJob();

  // Returns the reply, after it has given any rows to `on_row` on another thread.
  Json Ask(Json request, const OnRow& on_row = {});

 private:
  struct Waiter;

  void ReadReplies();
  void Dispatch(const Json& message);

  const Stop& stop_;
  int socket_ = -1;  // the child's standard input and output
  pid_t child_ = 0;
  std::mutex sending_;
  std::mutex mutex_;
  std::map<uint64_t, Waiter*> waiters_;
  uint64_t requests_ = 0;
  bool ended_ = false;
  std::thread reader_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace calllog
