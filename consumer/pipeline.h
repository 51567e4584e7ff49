#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/retrier.h"
#include "call_table/record_writer.h"
#include "consumer/batch_queue.h"
#include "consumer/dead_letter_sink.h"
#include "consumer/metrics.h"
#include "record/record_sink.h"

namespace calllog {

// The one write path, behind both `consume` and `replay`. One thread hands it records, and its
// writers make each durable: as all its rows, or as a dead letter. One further thread waits for
// failing regions, so that the writers can go on with the others.
class Pipeline : public RecordSink {
 public:
  // All that it is given must outlive it. `retrier` is the table's.
  Pipeline(const BatchSettings& settings, RecordWriter& table, DeadLetterSink& dead_letters,
           Retrier& retrier, Metrics& metrics);
  // Abandons what is not settled, and cancels the retrier.
  ~Pipeline() override;

  void Accept(const Record& record) override { queue_.Add(record); }
  void Reject(DeadLetter letter) override { queue_.Add(letter.ToJson(), letter.rejection.cause); }

  // See BatchQueue.
  bool WaitForRoom(Millis timeout) { return queue_.WaitForRoom(timeout); }
  bool Drain(Millis timeout) { return queue_.Drain(timeout); }
  uint64_t added() const { return queue_.added(); }
  uint64_t settled() const { return queue_.settled(); }

 private:
  // The batches that one writer has taken.
  struct Share {
    std::vector<Batch> batches;
    std::vector<PackedRecord> stuck;  // those of their records that wait for a failing region
  };

  void RunWriter();
  void RunStuckWriter(const std::stop_token& stop);
  void Write(Share& share);
  void WriteRecords(std::vector<PackedRecord> records, std::vector<PackedRecord>* stuck);
  void Settle(const Share& share);

  RecordWriter& table_;
  DeadLetterSink& dead_letters_;
  std::mutex dead_letters_mutex_;
  Retrier& retrier_;
  Metrics& metrics_;
  BatchQueue queue_;
  std::mutex waiting_mutex_;
  std::condition_variable_any has_waiting_;
  std::deque<Share> waiting_;
  std::vector<std::jthread> writers_;
};

}  // namespace calllog
