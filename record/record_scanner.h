#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "record/csv_line.h"
#include "record/line_kind.h"
#include "record/line_reader.h"
#include "record/parser.h"
#include "record/raw_record.h"

namespace calllog {

// Finds the records of a file as people save one, and the header of each. It drops blank lines,
// headers and the titles above them, and joins a quoted field that runs over several lines. Every
// other line is a record, readable or not. It parses none, so `ship` and `replay` find the same.
class RecordScanner {
 public:
  // All before `next` has been given, and nothing after it.
  struct Position {
    bool operator==(const Position&) const = default;

    LineReader::Place next;
    LineReader::Place header;  // where to look for the header in force
  };

  // What to make of the lines at the end of the file, whose meaning may depend on what follows.
  enum class Ending {
    kOpen,    // more is coming: give none of them
    kPaused,  // give all but a last line that has no line end
    kWhole,   // give that too
    kCutOff,  // give it after kCutOffMark
  };

  // `parser` helps to tell a header from a title, and must outlive the scanner.
  RecordScanner(std::shared_ptr<const File> file, const std::string& encoding, const Parser& parser,
                const Stop& stop);

  // Before the first Next: goes on where an earlier scanner of this regular file was.
  void Resume(const Position& position);

  // The next record, which lasts until the next call, or null at the end of the file. Throws as
  // LineReader::NextEnded does.
  const RawRecord* Next();

  // Once Next has given null: whether there are lines for an Ending to decide. After Finish, Next
  // gives those that it lets through.
  bool undecided() const { return !leading_.empty() || !ahead_.empty() || unended(); }
  bool unended() const { return !lines_.rest().empty(); }
  void Finish(Ending ending);

  Position position() const;
  // How many lines have been read to their end.
  uint64_t lines() const { return lines_.number(); }
  const FileBytes& bytes() const { return lines_.bytes(); }

 private:
  struct Line {
    std::string text;
    LineReader::Place start;
    uint64_t end = 0;  // the offset after its line end
    bool cut_off = false;
    LineKind kind = LineKind::kRecord;
  };

  const RawRecord* Give(std::string_view text, const LineReader::Place& start);
  const RawRecord* GiveFirst(std::deque<Line>& lines);
  bool ReadAhead();
  void PutAhead(std::string_view text, const LineReader::Place& start, bool cut_off);
  bool JoinQuotedLines();
  bool Judge();
  std::span<const std::string_view> FieldsOf(std::string_view line);
  bool IsHeader(const Line& line, std::span<const std::string_view> fields) const;
  void TakeHeader();

  const Parser& parser_;
  LineReader lines_;
  CsvLine fields_;
  bool at_end_ = false;
  Ending ending_ = Ending::kOpen;

  std::deque<Line> ahead_;    // read, and not yet judged
  std::deque<Line> leading_;  // before the first call; a header may yet show them to be titles
  bool releasing_ = false;    // `leading_` are records
  bool at_top_ = true;        // there has been no call since the start or the last header
  Line header_;
  std::vector<std::string> header_names_;
  Line given_;
  RawRecord record_;
};

}  // namespace calllog
