#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "kafka/settings.h"

namespace calllog {

// Where dead letters are kept. For one thread at a time.
class DeadLetterSink {
 public:
  virtual ~DeadLetterSink() = default;

  // Throws Unavailable if it is clear already that a letter could not be kept. Changes nothing.
  virtual void Check() = 0;
  // Each letter is a line of JSON. On return all are durable. After Unavailable it may be repeated.
  virtual void Keep(std::span<const std::string> letters) = 0;
};

// Appends to a file, which is made with the first letter. Several processes may share it.
std::unique_ptr<DeadLetterSink> MakeDeadLetterFile(std::filesystem::path path);

// Writes to a topic. If that is missing at the first letter, it is made with unlimited retention.
// Letters that Kafka refuses, for their size or for a missing right, go to `spare_file`.
std::unique_ptr<DeadLetterSink> MakeDeadLetterTopic(kafka::Settings settings, std::string topic,
                                                    const std::filesystem::path& spare_file);

}  // namespace calllog
