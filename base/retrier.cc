#include "base/retrier.h"

#include <algorithm>
#include <exception>
#include <random>
#include <utility>

#include "base/log.h"

namespace calllog {
namespace {

constexpr Millis kFirstPause(50);
constexpr Millis kLongestPause(5000);
constexpr Millis kLogPeriod(60'000);
constexpr Millis kQuietBetweenOutages(5000);  // keeps a flapping server from flooding the log

thread_local bool trying_once = false;

Millis Jittered(Millis pause) {
  thread_local std::minstd_rand random{std::random_device()()};
  return Millis(std::uniform_int_distribution(pause.count() / 2, pause.count())(random));
}

}  // namespace

// Counts one operation into the outage, from its first failure until it ends either way.
class Retrier::FailingOperation {
 public:
  explicit FailingOperation(Retrier& retrier) : retrier_(retrier) {
    const std::lock_guard lock(retrier_.mutex_);
    if (retrier_.failing_++ == 0) retrier_.began_ = Clock::now();
  }

  ~FailingOperation() {  // NOLINT(bugprone-exception-escape): DumpJson replaces invalid UTF-8
    const std::lock_guard lock(retrier_.mutex_);
    if (--retrier_.failing_ > 0) return;
    if (std::exchange(retrier_.announced_, false) && std::uncaught_exceptions() == 0) {
      log::Info("recovered after {:.1f} s", Seconds(Clock::now() - retrier_.began_));
    }
  }

  void Report(const Unavailable& failure) {
    const std::lock_guard lock(retrier_.mutex_);
    ++retrier_.retries_;
    retrier_.cause_ = failure.what();
    const Millis quiet = retrier_.announced_ ? kLogPeriod : kQuietBetweenOutages;
    if (retrier_.logged_ && Clock::now() - *retrier_.logged_ < quiet) return;
    retrier_.logged_ = Clock::now();
    retrier_.announced_ = true;
    log::Warning("{}; retrying", failure.what());
  }

 private:
  Retrier& retrier_;
};

void Retrier::Run(const std::function<void()>& operation) {
  const auto start = Clock::now();
  std::optional<FailingOperation> failing;
  for (Millis pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    try {
      operation();
      return;
    } catch (const Unavailable& failure) {
      if (trying_once && dynamic_cast<const Throttled*>(&failure) == nullptr) throw;
      if (patience_ && dynamic_cast<const NeedsOperator*>(&failure) != nullptr) throw;
      if (patience_ && Clock::now() - start >= *patience_) {
        throw Error("{}; gave up after {:g} s (--timeout)", failure.what(), Seconds(*patience_));
      }
      if (!failing) failing.emplace(*this);
      failing->Report(failure);
    }
    const Millis wait = Jittered(pause);
    cancelled_.Sleep(patience_ ? std::min(wait, Until(start + *patience_)) : wait);
  }
}

bool Retrier::TryingOnce() { return trying_once; }

bool Retrier::TryOnce(const std::function<void()>& work) {
  struct Scope {
    ~Scope() { trying_once = outer; }
    bool outer = std::exchange(trying_once, true);
  } scope;
  try {
    work();
    return true;
  } catch (const Unavailable&) {
    return false;
  }
}

std::optional<std::string> Retrier::outage() const {
  const std::lock_guard lock(mutex_);
  return failing_ > 0 ? std::optional(cause_) : stalls_.stall();
}

}  // namespace calllog
