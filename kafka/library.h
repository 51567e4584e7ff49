// librdkafka itself. Only the sources of this folder include it, and no header does.
#pragma once

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <span>
#include <string>

#include "kafka/handle.h"
#include "kafka/message.h"

namespace calllog::kafka {

static_assert(kBeginning == RD_KAFKA_OFFSET_BEGINNING && kEnd == RD_KAFKA_OFFSET_END &&
              kNoOffset == RD_KAFKA_OFFSET_INVALID);

using PartitionList = Handle<rd_kafka_topic_partition_list_t>;

inline PartitionList ToList(const std::string& topic, const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), Number(partition))->offset =
        offset;
  }
  return list;
}

inline std::span<const rd_kafka_topic_partition_t> Elements(
    const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<size_t>(list.cnt)};
}

inline Offsets ToOffsets(const rd_kafka_topic_partition_list_t& list) {
  Offsets offsets;
  for (const auto& element : Elements(list)) offsets[Partition(element.partition)] = element.offset;
  return offsets;
}

// Raised by the library itself, and not by a broker.
constexpr bool IsLocal(rd_kafka_resp_err_t error) { return error < RD_KAFKA_RESP_ERR_UNKNOWN; }

// A call on a list can succeed as a whole and still fail for some partitions.
inline rd_kafka_resp_err_t FirstError(rd_kafka_resp_err_t of_call,
                                      const rd_kafka_topic_partition_list_t& list) {
  if (of_call != RD_KAFKA_RESP_ERR_NO_ERROR) return of_call;
  for (const auto& element : Elements(list)) {
    if (element.err != RD_KAFKA_RESP_ERR_NO_ERROR) return element.err;
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace calllog::kafka
