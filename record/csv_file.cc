#include "record/csv_file.h"

#include <fcntl.h>

#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kMostLinesInARow = 200;

}  // namespace

CsvFile::CsvFile(const std::filesystem::path& path, const std::string& encoding, const Stop& stop)
    : lines_(File(path, O_RDONLY), encoding, stop) {
  if (!encoding.empty() && !lines_.decodes()) decoder_.emplace(encoding);
}

std::span<const std::string_view> CsvFile::Next() {
  for (;;) {
    row_.clear();
    first_line_ = lines_.number() + 1;
    if (!AppendLine()) return {};
    if (row_.starts_with(kByteOrderMark)) row_.erase(0, kByteOrderMark.size());
    if (first_line_ == 1 && row_.starts_with("sep=")) continue;  // Excel's delimiter hint
    for (size_t lines = 1; !Split(); ++lines) {
      row_ += '\n';
      if (lines == kMostLinesInARow || !AppendLine()) {
        throw Error("{}: a quote is not closed, or text follows the closing one", place());
      }
    }
    if (!delimiter_ && fields_.size() > 1) delimiter_ = fields_.delimiter();
    if (fields_.filled() > 0) return fields_.all().first(fields_.filled());
  }
}

bool CsvFile::AppendLine() {
  auto line = lines_.Next();
  if (!line) return false;
  const bool fits = decoder_ ? decoder_->Decode(*line, row_) && line->empty() : IsUtf8(*line);
  if (!fits || (*line).contains('\0')) {
    throw Error(
        "{}: the text is not in the expected encoding; give --encoding, or save it as UTF-8",
        place());
  }
  row_ += *line;
  return true;
}

bool CsvFile::Split() {
  if (delimiter_) return fields_.Split(row_, *delimiter_);
  // CsvLine between TABs hold commas without quotes.
  return Trim(row_).contains("\t") ? fields_.Split(row_, '\t') : fields_.SplitAtLikeliest(row_);
}

std::string CsvFile::place() const {
  return fmt::format("{}:{}", lines_.bytes().name(), first_line_);
}

}  // namespace calllog
