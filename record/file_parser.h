#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/raw_record.h"
#include "record/record_reader.h"

namespace calllog {

// Parses the records of files. A file, unlike a topic, can be read again with better options, so
// it is given up where going on would only make dead letters.
class FileParser : private RecordSink {
 public:
  // `settings.encoding` is that of the files.
  FileParser(InputSettings settings, const Layout& layout, bool dead_letters);

  // The records from here on are of this file, and go to `sink`.
  void Begin(const std::string& name, RecordSink& sink);

  // Throws UnreadableFile, and does not take the record, if its header does not go with the
  // settings, or the file has left too many dead letters.
  void Parse(const RawRecord& record);

  // If nothing since Begin was a call: what the file looks like, and which option would read it.
  std::optional<std::string> Diagnosis() const;

  const Parser& parser() const { return reader_.parser(); }
  const std::string& encoding() const { return encoding_; }

 private:
  void Accept(const Record& record) override;
  void Reject(DeadLetter letter) override;
  void CheckOrder(const RawRecord& record);

  const Layout layout_;
  const std::string encoding_;
  const bool by_position_;
  RecordReader reader_;
  std::string header_;                              // the last that passed CheckOrder
  std::vector<std::string> first_names_;            // in the first header
  std::map<std::string, uint64_t> excess_by_file_;  // of files that are not the present one

  std::string name_;
  RecordSink* sink_ = nullptr;
  const RawRecord* record_ = nullptr;
  uint64_t excess_ = 0;  // bytes of dead letters that no calls make up for
  bool has_calls_ = false;
  std::optional<DeadLetter> specimen_;
};

}  // namespace calllog
