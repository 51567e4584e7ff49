// Test helpers for calls in their text form.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "record/call_text.h"
#include "record/record_sink.h"

namespace calllog {

// A clean input line, without its newline.
inline std::string LineOf(const Call& call) {
  std::string line;
  AppendCallLine(call, line);
  line.pop_back();
  return line;
}

struct Collector : RecordSink {
  void Accept(const Record& record) override { calls.push_back(LineOf(record.call)); }
  void Reject(DeadLetter letter) override { letters.push_back(std::move(letter)); }

  std::vector<std::string> calls;
  std::vector<DeadLetter> letters;
};

}  // namespace calllog
