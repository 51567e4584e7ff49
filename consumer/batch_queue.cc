#include "consumer/batch_queue.h"

#include <algorithm>
#include <utility>

namespace calllog {

Batch& BatchQueue::OpenBatch() {
  if (open_.size() == 0) {
    open_.first = added_;
    open_.opened = Clock::now();
    open_.records.Reserve(std::min<size_t>(settings_.batch_size, 1000));
    if (sealed_.empty()) for_writers_.notify_one();  // to watch the linger
  }
  return open_;
}

void BatchQueue::Add(const Record& record) {
  const std::lock_guard lock(mutex_);
  OpenBatch().records.Add(record.call, record.fields);
  CountAdded();
}

void BatchQueue::Add(std::string letter, Cause cause) {
  const std::lock_guard lock(mutex_);
  Batch& batch = OpenBatch();
  open_letter_bytes_ += sizeof(std::string) + letter.capacity();
  batch.letters.push_back(std::move(letter));
  batch.causes.push_back(cause);
  CountAdded();
}

void BatchQueue::CountAdded() {
  ++added_;
  const bool oversize = open_.records.memory() + open_letter_bytes_ > settings_.budget_bytes / 4;
  if (open_.size() == settings_.batch_size || oversize) Seal();
}

void BatchQueue::Seal() {
  if (open_.size() == 0) return;
  open_.memory = sizeof(Batch) + open_.records.memory() + std::exchange(open_letter_bytes_, 0);
  memory_ += open_.memory;
  sealed_.push_back(std::exchange(open_, {}));
  for_writers_.notify_one();
}

bool BatchQueue::WaitUntil(std::unique_lock<std::mutex>& lock, Millis timeout,
                           const auto& condition) {
  for_reader_.wait_for(lock, timeout, [&] { return failure_ || condition(); });
  if (failure_) std::rethrow_exception(failure_);
  return condition();
}

bool BatchQueue::WaitForRoom(Millis timeout) {
  std::unique_lock lock(mutex_);
  return WaitUntil(lock, timeout, [this] { return memory_ < settings_.budget_bytes; });
}

bool BatchQueue::Drain(Millis timeout) {
  std::unique_lock lock(mutex_);
  Seal();
  return WaitUntil(lock, timeout, [this] { return sealed_.empty() && being_written_.empty(); });
}

uint64_t BatchQueue::added() const {
  const std::lock_guard lock(mutex_);
  return added_;
}

uint64_t BatchQueue::settled() const {
  const std::lock_guard lock(mutex_);
  return being_written_.empty() ? taken_ : *being_written_.begin();
}

std::vector<Batch> BatchQueue::Take(size_t enough_records) {
  std::unique_lock lock(mutex_);
  while (!closed_ && sealed_.empty()) {
    if (open_.size() == 0) {
      for_writers_.wait(lock);
    } else if (const auto due = open_.opened + settings_.linger; Clock::now() < due) {
      for_writers_.wait_until(lock, due);
    } else {
      Seal();
    }
  }
  if (closed_) return {};

  // The wider a share, the cheaper its sorted rows are for the store. Each free writer gets one,
  // and one share's worth of the budget stays for the reader to fill meanwhile.
  const size_t free_writers =
      settings_.writers - std::min(being_written_.size(), settings_.writers - 1);
  size_t count = (sealed_.size() + free_writers - 1) / free_writers;
  if (settings_.batches_per_write > 0) count = std::min(count, settings_.batches_per_write);
  const size_t most_memory = settings_.budget_bytes / (settings_.writers + 1);
  std::vector<Batch> share;
  const uint64_t first = taken_;
  for (size_t memory = 0;
       share.size() < count && memory <= most_memory && taken_ - first < enough_records;
       sealed_.pop_front()) {
    memory += sealed_.front().memory;
    taken_ += sealed_.front().size();
    share.push_back(std::move(sealed_.front()));
  }
  being_written_.insert(share.front().first);
  // This writer may have been the one that watched the linger.
  if (!sealed_.empty() || open_.size() > 0) for_writers_.notify_one();
  return share;
}

void BatchQueue::Finish(const std::vector<Batch>& batches) {
  const std::lock_guard lock(mutex_);
  for (const Batch& batch : batches) memory_ -= batch.memory;
  being_written_.erase(batches.front().first);
  for_reader_.notify_one();
}

void BatchQueue::Close(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  if (!failure_) failure_ = std::move(failure);
  for_writers_.notify_all();
  for_reader_.notify_one();
}

}  // namespace calllog
