// Feeds any bytes to each parser that we wrote. The first byte, a digit, picks the settings.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <deque>
#include <optional>

#include "base/error.h"
#include "record/record_file.h"
#include "record/record_reader.h"
#include "record/time_text.h"
#include "rowkey/row_key.h"

namespace calllog {
namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

// Whatever is accepted must come back the same from its exported line and its key, and whatever is
// rejected from its dead letter.
class RoundTrips : public RecordSink {
 public:
  void Accept(const Record& record) override {
    Require(record.fields.empty() || IsCanonical(record.fields));
    std::string line;
    AppendRecordLine(record.call, record.fields, line);
    Record again;
    Require(parser_.Parse(line, again).ok() && again == record);
    RowKey key;
    Require(ParseKey(KeyOf(record.call, RowKind::kMirror, 6), key) && key.call == record.call);
  }

  void Reject(DeadLetter letter) override {
    Require(DeadLetter::FromJson(letter.ToJson()).raw == letter.raw);
  }

 private:
  Parser parser_{{.any_party = true, .header = std::string(kRecordHeader)}, Layout()};
};

// The readers for one InputSettings. Constructing them takes longer than parsing an input.
class ReaderSet {
 public:
  explicit ReaderSet(const InputSettings& settings) : settings_(settings) {}

  void ReadMessage(std::string_view bytes) {
    for (RecordReader* reader : {&record_reader_, &dead_letter_reader_}) {
      reader->Read(bytes, "", [] { return "fuzz"; }, sink_);
    }
  }

  void ReadFileContent(std::string_view bytes) {
    static const std::string kPath = fmt::format("/proc/self/fd/{}", memfd_create("fuzz", 0));
    File(kPath, O_WRONLY | O_TRUNC).Write(bytes);
    if (!file_parser_) file_parser_.emplace(settings_, layout_, /*dead_letters=*/false);
    try {
      const Stop stop;
      RecordFile file(File(kPath, O_RDONLY), *file_parser_, stop);
      while (file.Read(100, sink_)) {
      }
      file_parser_->Diagnosis();
    } catch (const Error& error) {
      Require(*error.what() != '\0');
      file_parser_.reset();  // past its dead letter limit, it would reject all later inputs
    }
  }

 private:
  const InputSettings settings_;
  const Layout layout_{.zone = Zone("Europe/Berlin")};
  RoundTrips sink_;
  RecordReader record_reader_{settings_, layout_, /*dead_letters=*/false};
  RecordReader dead_letter_reader_{settings_, layout_, /*dead_letters=*/true};
  std::optional<FileParser> file_parser_;
};

void Fuzz(uint8_t choice, std::string_view bytes) {
  static const std::array<InputSettings, 10> kSettings = {{
      {},
      {.any_party = true},
      {.format = "asterisk", .input_timezone = "UTC"},
      {.time_format = "d/M/yyyy H:mm"},
      {.input_timezone = "UTC", .encoding = "GB18030"},
      {.encoding = "UTF-16LE"},
      {.columns = "caller=src,callee=to.n,id=uid", .drop = "pin", .unwrap = "payload"},
      {.format = "kamailio", .duration_unit = "ms"},
      {.format = "twilio"},
      {.columns = "name,caller,callee,time,duration,-,...", .time_format = "EEE d MMM yy h:mm a z"},
  }};
  static std::deque<ReaderSet> reader_sets(kSettings.begin(), kSettings.end());
  ReaderSet& readers = reader_sets.at(static_cast<uint8_t>(choice - '0') % kSettings.size());
  readers.ReadMessage(bytes);
  readers.ReadFileContent(bytes);

  RowKey key;
  if (ParseKey(bytes, key) && key.Canonical(6)) {
    Require(KeyOf(key.call, RowKindOf(key.side), 6) == bytes);
  }
  try {
    ParsePeriod(bytes, bytes);
  } catch (const Error& error) {
    Require(*error.what() != '\0');
  }
}

}  // namespace
}  // namespace calllog

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) calllog::Fuzz(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
