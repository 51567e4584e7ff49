#include "consumer/pipeline.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/work_limit.h"

namespace calllog {
namespace {

// Nothing of a share settles before all of it does, so a slow store gets small shares.
constexpr size_t kFirstShare = 500;
constexpr Millis kShareTime(10'000);
// This does not grow, since a store with a quota takes one write quickly and then holds the next.
constexpr size_t kStuckRecordsAtOnce = 1000;

}  // namespace

Pipeline::Pipeline(const BatchSettings& settings, RecordWriter& table, DeadLetterSink& dead_letters,
                   Retrier& retrier, Metrics& metrics)
    : table_(table),
      dead_letters_(dead_letters),
      retrier_(retrier),
      metrics_(metrics),
      queue_(settings) {
  for (size_t i = 0; i < settings.writers; ++i) writers_.emplace_back([this] { RunWriter(); });
  writers_.emplace_back([this](const std::stop_token& stop) { RunStuckWriter(stop); });
}

Pipeline::~Pipeline() {
  queue_.Close();
  retrier_.Cancel();
}

void Pipeline::RunWriter() {
  try {
    WorkLimit limit(kFirstShare, kShareTime);
    for (Share share; !(share = {queue_.Take(limit.get())}).batches.empty(); share = {}) {
      const auto start = Clock::now();
      size_t records = 0;
      for (const Batch& batch : share.batches) records += batch.size();
      Write(share);
      if (share.stuck.empty()) {
        limit.Finished(records, Clock::now() - start);
        Settle(share);
        continue;
      }
      const std::lock_guard lock(waiting_mutex_);
      waiting_.push_back(std::move(share));
      has_waiting_.notify_one();
    }
  } catch (...) {
    queue_.Close(std::current_exception());
  }
}

void Pipeline::RunStuckWriter(const std::stop_token& stop) {
  try {
    std::unique_lock lock(waiting_mutex_);
    while (has_waiting_.wait(lock, stop, [this] { return !waiting_.empty(); }) &&
           !stop.stop_requested()) {
      std::vector<Share> shares;
      std::vector<PackedRecord> records;
      for (; !waiting_.empty() && records.size() < kStuckRecordsAtOnce; waiting_.pop_front()) {
        const Share& share = shares.emplace_back(std::move(waiting_.front()));
        records.insert(records.end(), share.stuck.begin(), share.stuck.end());
      }
      lock.unlock();
      WriteRecords(std::move(records), nullptr);
      for (const Share& share : shares) Settle(share);
      lock.lock();
    }
  } catch (...) {
    queue_.Close(std::current_exception());
  }
}

void Pipeline::WriteRecords(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck) {
  const size_t count = records.size();
  const size_t erased = table_.Write(std::move(records), stuck);
  metrics_.written.Increment(
      static_cast<double>(count - erased - (stuck != nullptr ? stuck->size() : 0)));
  metrics_.erased.Increment(static_cast<double>(erased));
}

void Pipeline::Write(Share& share) {
  size_t count = 0;
  for (const Batch& batch : share.batches) count += batch.records.size();
  std::vector<PackedRecord> records;
  records.reserve(count);
  std::vector<std::string> letters;
  for (Batch& batch : share.batches) {
    batch.records.AppendTo(records);
    std::ranges::move(batch.letters, std::back_inserter(letters));
  }
  WriteRecords(std::move(records), &share.stuck);
  if (letters.empty()) return;
  retrier_.Run([&] {
    const std::lock_guard lock(dead_letters_mutex_);
    dead_letters_.Keep(letters);
  });
}

void Pipeline::Settle(const Share& share) {
  for (const Batch& batch : share.batches) {
    for (const Cause cause : batch.causes) metrics_.dead_letters(cause).Increment();
    metrics_.flush_records.Observe(static_cast<double>(batch.size()));
    metrics_.flush_seconds.Observe(Seconds(Clock::now() - batch.opened));
  }
  queue_.Finish(share.batches);
}

}  // namespace calllog
