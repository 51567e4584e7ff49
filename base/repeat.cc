#include "base/repeat.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>

namespace calllog {

std::jthread RepeatInBackground(Millis first_pause, std::function<Millis()> chore) {
  // The thread blocks all signals, since a SignalStop may be made later.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::jthread thread([first_pause, chore = std::move(chore)](const std::stop_token& stop) {
    // It waits in real time. Stop::WaitFor would run a test's fake clock forward without end.
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    const auto stopped = [&] { return stop.stop_requested(); };
    for (Millis pause = first_pause; !timer.wait_for(lock, stop, pause, stopped);) pause = chore();
  });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace calllog
