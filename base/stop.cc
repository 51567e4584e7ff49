#include "base/stop.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/log.h"

namespace calllog {
namespace {

constexpr int kWakeSignal = SIGUSR1;

sigset_t WatchedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, kWakeSignal}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

bool Stop::WaitFor(Clock::duration duration) const {
  if (requested() || Clock::Skip(duration)) return requested();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, token(), duration, [] { return false; });
  return requested();
}

void Stop::Sleep(Clock::duration duration) const {
  if (WaitFor(duration)) throw Interrupted();
}

SignalStop::SignalStop(Millis deadline) {
  const sigset_t signals = WatchedSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::thread([this, deadline] { Watch(deadline); });
}

SignalStop::~SignalStop() {
  finished_ = true;
  pthread_kill(watcher_.native_handle(), kWakeSignal);
  watcher_.join();
}

void SignalStop::Watch(Millis deadline) {
  const sigset_t signals = WatchedSignals();
  const timespec tick{.tv_sec = 0, .tv_nsec = 200'000'000};
  std::optional<Clock::time_point> limit;
  while (!finished_) {
    const int signal = sigtimedwait(&signals, nullptr, &tick);
    const bool told_to_stop = signal == SIGTERM || signal == SIGINT;
    if (limit && (told_to_stop || Clock::now() > *limit)) {
      log::Write(log::Level::kError,
                 "stopped with work unfinished and uncommitted; the next run does it again");
      std::_Exit(EXIT_FAILURE);
    }
    if (told_to_stop) Request();
    if (requested() && !limit) limit = Clock::now() + deadline;
  }
}

}  // namespace calllog
