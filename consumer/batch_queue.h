#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "record/rejection.h"
#include "rowkey/record_list.h"

namespace calllog {

struct BatchSettings {
  size_t batch_size = 30;
  Millis linger{100};
  size_t batches_per_write = 0;  // 0: as many as wait
  size_t writers = 2;
  size_t budget_bytes = size_t{20} << 20;  // for all that waits or is being written
};

// Records that are written together.
struct Batch {
  size_t size() const { return records.size() + letters.size(); }

  uint64_t first = 0;  // how many records came before
  Clock::time_point opened;
  RecordList records;
  std::vector<std::string> letters;
  std::vector<Cause> causes;  // of the letters
  size_t memory = 0;          // once sealed
};

// Carries records from one reading thread to the writers, and knows how many are settled: durable,
// with all that came before them.
class BatchQueue {
 public:
  explicit BatchQueue(const BatchSettings& settings) : settings_(settings) {}

  // For the reader. The waits return false after `timeout`, and rethrow a writer's failure.

  // These never block: the reader keeps to the budget by calling WaitForRoom now and then.
  void Add(const Record& record);
  void Add(std::string letter, Cause cause);
  bool WaitForRoom(Millis timeout);
  // Seals the open batch, and waits until all is settled.
  bool Drain(Millis timeout);
  uint64_t added() const;
  uint64_t settled() const;

  // For the writers.

  // Waits for this writer's share of the sealed batches, which ends with the batch that brings it
  // to `enough_records`. Empty once the queue is closed.
  std::vector<Batch> Take(size_t enough_records = SIZE_MAX);
  void Finish(const std::vector<Batch>& batches);
  // Writers take no more. `failure`, if any, is for the reader.
  void Close(std::exception_ptr failure = nullptr);

 private:
  // The caller of these holds the mutex.
  Batch& OpenBatch();
  void CountAdded();
  void Seal();
  bool WaitUntil(std::unique_lock<std::mutex>& lock, Millis timeout, const auto& condition);

  const BatchSettings settings_;

  mutable std::mutex mutex_;
  std::condition_variable for_writers_;
  std::condition_variable for_reader_;
  Batch open_;
  std::deque<Batch> sealed_;
  std::set<uint64_t> being_written_;  // the `first` of each writer's share
  uint64_t added_ = 0;
  uint64_t taken_ = 0;
  size_t memory_ = 0;
  size_t open_letter_bytes_ = 0;
  bool closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace calllog
