#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "record/csv_line.h"
#include "record/line_reader.h"

namespace calllog {

// The rows of a table as people save one. The first line that has a delimiter sets it.
class CsvFile {
 public:
  // An empty `encoding` is UTF-8.
  CsvFile(const std::filesystem::path& path, const std::string& encoding, const Stop& stop);

  // The next row that is not blank, without empty fields at its end; none at the end of the file.
  // It lasts until the next call. Throws Error.
  std::span<const std::string_view> Next();

  // FILE:LINE of the last row.
  std::string place() const;

 private:
  bool AppendLine();
  bool Split();

  LineReader lines_;
  std::optional<Decoder> decoder_;
  std::optional<char> delimiter_;
  CsvLine fields_;
  std::string row_;
  uint64_t first_line_ = 0;
};

}  // namespace calllog
