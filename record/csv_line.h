#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

inline constexpr std::string_view kDelimiters = ",\t;|";

// The fields of one delimited line, without their quotes and the spaces around them.
class CsvLine {
 public:
  // Where a field ends that begins with a quote but is not quoted properly, as switches write a
  // caller's name. Such a field keeps its text as it is, but for a pair of quotes around all of it.
  enum class Repair {
    kNone,
    kAtDelimiter,            // "Ann" <101>,
    kAtDelimiterAfterQuote,  // "Doe, Ann" <101>,
    kAtQuoteAndDelimiter,    // ""Doe, Ann" <101>",
    kAtDelimiterInQuotes,    // "Ann "A", Doe","
  };

  // False for a quote that is not closed, or is followed by other text, unless it is repaired. The
  // fields last until the next split, and no longer than `line`.
  bool Split(std::string_view line, char delimiter, Repair repair = Repair::kNone);

  // Splits at whichever delimiter gives the most fields.
  bool SplitAtLikeliest(std::string_view line);

  std::span<const std::string_view> all() const { return {fields_.data(), size_}; }
  std::string_view operator[](size_t index) const { return fields_[index]; }
  size_t size() const { return size_; }
  // The size without empty fields at the end, which spreadsheets add.
  size_t filled() const {
    size_t count = size_;
    while (count > 0 && fields_[count - 1].empty()) --count;
    return count;
  }
  char delimiter() const { return delimiter_; }
  // The last field whose quote the line does not close. It may go on in the next line.
  std::optional<size_t> unclosed() const { return unclosed_; }

 private:
  const char* TakeOdd(const char* start, const char* end, Repair repair);
  const char* TakeQuoted(const char* start, const char* end);
  size_t TakeRepaired(std::string_view rest, Repair repair);

  std::vector<std::string_view> fields_;  // the first size_ of them
  size_t size_ = 0;
  std::string unescaped_;
  size_t unescaped_size_ = 0;
  char delimiter_ = ',';
  std::optional<size_t> unclosed_;
};

}  // namespace calllog
