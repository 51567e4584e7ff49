#pragma once

#include "base/text.h"
#include "kafka/consumer.h"
#include "record/raw_record.h"
#include "record/record_reader.h"

namespace calllog {

// Reads a record of a topic, with the header line and the place that `ship` sent along.
inline void ReadMessage(const kafka::Consumer& consumer, const kafka::Message& message,
                        RecordReader& reader, RecordSink& sink) {
  const auto origin = [&] {
    const std::string_view line = message.content.HeaderValue(kOriginKey);
    if (line.empty()) return consumer.Origin(message);
    return fmt::format("{} from {:.4200}", consumer.Origin(message), Printable(line));
  };
  reader.Read(message.content.value, message.content.HeaderValue(kHeaderLineKey), origin, sink);
}

}  // namespace calllog
