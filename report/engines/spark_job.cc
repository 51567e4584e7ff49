#include "report/engines/spark_job.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr std::string_view kReplyMark = "calllog ";  // Spark's log may go to the same stream

// Beside the program where it was built, and under share/ where it was installed.
std::string FindJar() {
  const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const auto installed = folder.parent_path() / "share/calllog/calllog-spark.jar";
  for (const auto& jar : {folder / "calllog-spark.jar", installed}) {
    if (std::filesystem::exists(jar)) return jar;
  }
  throw Error("{} is missing; install calllog's package, or run make spark-job in its source",
              installed.string());
}

pid_t Spawn(std::vector<std::string> command, int stream) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_adddup2(&files, stream, standard);
  // Our threads block the signals that end a process.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return child;
  throw Error(
      "cannot run spark-submit: {}; install Java and Apache Spark 4.3 or later (pip install "
      "pyspark is one way), and put spark-submit on the PATH",
      std::strerror(error));
}

}  // namespace

struct SparkJob::Waiter {
  const OnRow& on_row;
  std::promise<Json> reply;
  std::exception_ptr failure;  // thrown by on_row
};

SparkJob::SparkJob(const std::vector<std::string>& arguments,
                   const std::map<std::string, std::string>& settings, const Stop& stop)
    : stop_(stop) {
  std::vector<std::string> command = {"spark-submit"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.insert(command.end(), {"--deploy-mode=client", "--class=calllog.Driver", FindJar(),
                                 DumpJson(Json(settings))});
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot run spark-submit: {}", std::strerror(errno));
  }
  socket_ = ends[0];
  try {
    child_ = Spawn(command, ends[1]);
  } catch (const Error&) {
    std::ranges::for_each(ends, close);
    throw;
  }
  close(ends[1]);
  reader_ = std::thread([this] { ReadReplies(); });
  on_stop_.emplace(stop.token(), [this] { shutdown(socket_, SHUT_WR); });
}

// The job ends when its input does.
SparkJob::~SparkJob() {
  on_stop_.reset();
  shutdown(socket_, SHUT_WR);
  reader_.join();
  waitpid(child_, nullptr, 0);
  close(socket_);
}

SparkJob::Json SparkJob::Ask(Json request, const OnRow& on_row) {
  Waiter waiter{on_row};
  std::future<Json> future = waiter.reply.get_future();
  if (const std::lock_guard lock(mutex_); ended_) {
    waiter.reply.set_value(nullptr);
  } else {
    request["id"] = ++requests_;
    waiters_[requests_] = &waiter;
  }
  {
    // If this fails, the job has ended, and the reader says so.
    const std::string line = DumpJson(request) + '\n';
    const std::lock_guard lock(sending_);
    for (ssize_t sent = 0, count = 0; count >= 0 && std::cmp_less(sent, line.size());
         sent += count) {
      count =
          send(socket_, line.data() + sent, line.size() - static_cast<size_t>(sent), MSG_NOSIGNAL);
    }
  }
  Json reply = future.get();
  const std::lock_guard until_the_reader_has_let_go(mutex_);
  if (stop_.requested()) throw Interrupted();
  if (reply.is_null()) throw Error("Spark has ended early; its log above says why");
  if (waiter.failure) std::rethrow_exception(waiter.failure);
  if (reply.contains("error"))
    throw SparkError(reply["error"].get<std::string>(), reply.value("line", 1));
  return reply;
}

void SparkJob::ReadReplies() {
  std::string unread;
  std::array<char, 1 << 16> block{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(socket_, block.data(), block.size()))) > 0;) {
    std::string_view rest = unread.append(block.data(), static_cast<size_t>(count));
    for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      std::string_view line = rest.substr(0, end);
      if (Consume(line, kReplyMark)) {
        Dispatch(ParseJson(line));
      } else {
        log::Info("{}", line);
      }
    }
    unread.erase(0, unread.size() - rest.size());
  }
  const std::lock_guard lock(mutex_);
  ended_ = true;
  for (const auto& [id, waiter] : std::exchange(waiters_, {})) waiter->reply.set_value(nullptr);
}

void SparkJob::Dispatch(const Json& message) {
  const std::lock_guard lock(mutex_);
  const auto found =
      message.is_object() ? waiters_.find(message.value("id", uint64_t{0})) : waiters_.end();
  if (found == waiters_.end()) {
    shutdown(socket_, SHUT_RDWR);  // a row may have been lost, so nothing can be trusted
    return;
  }
  Waiter& waiter = *found->second;
  if (!message.contains("row")) {
    waiters_.erase(found);
    waiter.reply.set_value(message);
  } else if (!waiter.failure) {
    try {
      waiter.on_row(message["row"]);
    } catch (...) {
      waiter.failure = std::current_exception();
    }
  }
}

}  // namespace calllog
