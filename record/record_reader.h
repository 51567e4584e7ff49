#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "record/parser.h"
#include "record/record_sink.h"

namespace calllog {

// Parses whole records into a sink. They are plain ones, or dead letters, whose records are read
// with the settings that each letter holds except where others are stated.
class RecordReader {
 public:
  using Origin = std::function<std::string()>;

  // Throws UsageError for settings that make no sense.
  RecordReader(InputSettings stated, Layout layout, bool dead_letters);

  // `header` is the header line that the record had, or empty. `origin` is called only for a record
  // that is rejected.
  void Read(std::string_view bytes, std::string_view header, const Origin& origin,
            RecordSink& sink);

  // Whether the header does not go with the settings, so that every record below it is rejected.
  bool Refuses(std::string_view header) { return !ReadingFor(header).parser; }

  // For the stated settings alone.
  const Parser& parser() const { return *stated_.parser; }

 private:
  // One way to read. Without a parser, `refusal` says why.
  struct Reading {
    InputSettings settings;
    std::optional<Parser> parser;
    std::string refusal;
  };

  Reading& ReadingFor(std::string_view header);
  Reading& ReadingWith(const InputSettings& settings);
  void ReadLetter(std::string_view json, const Origin& origin, RecordSink& sink);
  void ReadBy(Reading& reading, std::string_view bytes, const Origin& origin, RecordSink& sink);

  const Layout layout_;
  const bool dead_letters_;
  Reading stated_;
  std::list<Reading> others_;  // the newest comes first
  Record record_;
};

}  // namespace calllog
