#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "record/raw_record.h"

namespace calllog {

// Copies of the records that have been read since the last flush.
class RecordBatch {
 public:
  void Add(RawRecord record) {
    const bool same_header = !records_.empty() && records_.back().header == record.header;
    record.header = same_header ? records_.back().header : Copy(record.header);
    record.text = Copy(record.text);
    records_.push_back(record);
    // In Kafka each record has a header of its own, and a short one costs more than its bytes.
    bytes_ += std::max(record.text.size() + record.header.size(), kLeastCharged);
  }

  // Drops all but the first `count` records.
  void Shorten(size_t count) { records_.resize(count); }

  void Clear() {
    records_.clear();
    memory_.release();
    bytes_ = 0;
  }

  std::span<const RawRecord> records() const { return records_; }
  size_t bytes() const { return bytes_; }
  bool full() const { return bytes_ >= kFullBytes; }

 private:
  static constexpr size_t kFullBytes = size_t{4} << 20;
  static constexpr size_t kLeastCharged = 48;

  std::string_view Copy(std::string_view text) {
    if (text.empty()) return {};
    auto* copy = static_cast<char*>(memory_.allocate(text.size(), 1));
    return {copy, text.copy(copy, text.size())};
  }

  const std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kFullBytes);
  std::pmr::monotonic_buffer_resource memory_{buffer_.get(), kFullBytes};
  std::vector<RawRecord> records_;
  size_t bytes_ = 0;
};

}  // namespace calllog
