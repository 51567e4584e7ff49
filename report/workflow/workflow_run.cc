#include "report/workflow/workflow_run.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "base/log.h"
#include "base/parallel.h"

namespace calllog {
namespace {

class Scheduler {
 public:
  Scheduler(const Workflow& workflow, const sqlite::Values& parameters, Engine& engine,
            const Stop& stop)
      : workflow_(workflow), parameters_(parameters), engine_(engine), stop_(stop) {
    for (const Step& step : workflow.steps) {
      if (!step.handles_errors) waiting_.push_back(&step);
    }
    total_ = waiting_.size();
  }

  void Run() {
    const size_t threads = std::clamp(std::thread::hardware_concurrency(), 2U, 6U);
    InParallel(threads, threads, [this](size_t) { Work(); });
    if (stop_.requested()) throw Interrupted();
    if (!failures_.empty()) throw Error("{}", failures_.front());
  }

 private:
  void Work() {
    std::unique_lock lock(mutex_);
    while (const Step* step = TakeReady(lock)) {
      sqlite::Values parameters = parameters_;
      sqlite::Values captured;
      for (const std::string& name : step->after) {
        for (const auto& [key, value] : captured_up_to_.at(name)) {
          parameters[key] = captured[key] = value;
        }
      }
      ++running_;
      lock.unlock();
      const auto start = Clock::now();
      const std::optional<std::string> failure = Try(*step, step->after, parameters, captured);
      lock.lock();
      --running_;
      if (failure) {
        Fail(*step, *failure, std::move(parameters));
      } else {
        captured_up_to_[step->name] = std::move(captured);
        log::Info("[{}/{}] {}: {:.1f} s", captured_up_to_.size(), total_, step->name,
                  Seconds(Clock::now() - start));
      }
      changed_.notify_all();
    }
  }

  // Null when nothing more can run.
  const Step* TakeReady(std::unique_lock<std::mutex>& lock) {
    const auto done = [this](const std::string& name) { return captured_up_to_.contains(name); };
    for (; !stop_.requested(); changed_.wait(lock)) {
      const auto ready = std::ranges::find_if(
          waiting_, [&](const Step* step) { return std::ranges::all_of(step->after, done); });
      if (ready != waiting_.end()) {
        const Step* step = *ready;
        waiting_.erase(ready);
        return step;
      }
      if (running_ == 0) break;
    }
    return nullptr;
  }

  std::optional<std::string> Try(const Step& step, const std::vector<std::string>& after,
                                 sqlite::Values parameters, sqlite::Values& captured) const {
    try {
      parameters.insert(step.parameters.begin(), step.parameters.end());
      for (auto& [key, value] : engine_.Run(step, after, parameters)) {
        captured[key] = std::move(value);
      }
      return std::nullopt;
    } catch (const std::exception& error) {
      return fmt::format("step {} failed: {}", step.name, error.what());
    }
  }

  // Under the lock, so that on_error steps run one at a time.
  void Fail(const Step& step, const std::string& failure, sqlite::Values parameters) {
    if (stop_.requested()) return;
    if (!failures_.empty()) log::Write(log::Level::kError, failure);
    failures_.push_back(failure);
    if (step.on_error.empty()) return;
    parameters["failed_step"] = step.name;
    parameters["error"] = failure;
    sqlite::Values unused;
    if (const auto second = Try(*workflow_.Find(step.on_error), step.after, parameters, unused)) {
      log::Write(log::Level::kError, *second);
    }
  }

  const Workflow& workflow_;
  const sqlite::Values& parameters_;
  Engine& engine_;
  const Stop& stop_;
  size_t total_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<const Step*> waiting_;
  size_t running_ = 0;
  std::map<std::string, sqlite::Values> captured_up_to_;  // of the steps that are done
  std::vector<std::string> failures_;
};

}  // namespace

void RunWorkflow(const Workflow& workflow, const sqlite::Values& parameters, Engine& engine,
                 const Stop& stop) {
  Scheduler(workflow, parameters, engine, stop).Run();
}

}  // namespace calllog
