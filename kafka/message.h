// What travels through Kafka, in plain types.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace calllog::kafka {

enum class Partition : int32_t {};
using Offset = int64_t;
using Offsets = std::map<Partition, Offset>;

inline constexpr Offset kBeginning = -2;
inline constexpr Offset kEnd = -1;
inline constexpr Offset kNoOffset = -1001;

constexpr int32_t Number(Partition partition) { return static_cast<int32_t>(partition); }

// A group's offsets, and the text that Kafka keeps with each.
struct Commits {
  Offsets offsets;
  std::map<Partition, std::string> metadata;
};

struct Header {
  std::string_view name;
  std::string_view value;
};

// What a producer sends.
struct Content {
  // The value of the last header of that name, or empty.
  std::string_view HeaderValue(std::string_view name) const {
    std::string_view found;
    for (const Header& header : headers) {
      if (header.name == name) found = header.value;
    }
    return found;
  }

  std::string_view value;  // empty for a tombstone
  std::span<const Header> headers = {};
};

// What a consumer receives: a record, or the news that a partition has no more for now.
struct Message {
  Partition partition{};
  Offset offset = 0;  // at a partition's end, the next one to be written
  bool partition_end = false;
  int64_t timestamp = 0;  // milliseconds since 1970
  int32_t broker = 0;     // the one that it came from
  Content content;
};

}  // namespace calllog::kafka
