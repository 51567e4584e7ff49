#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/message.h"

namespace calllog {

// A record that was read. While Kafka holds the same one there, it holds the same ones before it.
struct Mark {
  bool operator==(const Mark&) const = default;

  kafka::Offset offset = 0;
  uint32_t fingerprint = 0;
};

// A few marks of one partition, oldest first, and the further apart the older they are. The gap
// before a mark is at most three times its distance from the newest, unless it was added so.
class Trail {
 public:
  // Reads a commit's metadata. Empty if another program wrote it, or has moved the offset since.
  static Trail Parse(std::string_view metadata, kafka::Offset committed);
  // The marks before `committed`, in at most 1 KiB. docs/operations.md has the format.
  std::string ToMetadata(kafka::Offset committed) const;

  // Replaces the marks at and after its offset.
  void Add(Mark mark);
  void DropNewest() { marks_.pop_back(); }

  bool empty() const { return marks_.empty(); }
  Mark newest() const { return marks_.back(); }

 private:
  std::vector<Mark> marks_;
};

}  // namespace calllog
