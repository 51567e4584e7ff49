#include "record/csv_line.h"

#include <array>

#include "base/text.h"
#include "record/byte_search.h"

namespace calllog {
namespace {

const char* SkipSpaces(const char* next, const char* end, char delimiter) {
  while (next != end && *next != delimiter && (*next == ' ' || *next == '\t')) ++next;
  return next;
}

}  // namespace

bool CsvLine::Split(std::string_view line, char delimiter, Repair repair) {
  delimiter_ = delimiter;
  unclosed_.reset();
  unescaped_size_ = 0;
  // Fields point into the one, and are put into the other unchecked, so neither grows later.
  if (fields_.size() <= line.size()) {
    unescaped_.resize(line.size());
    fields_.resize(line.size() + 1);
  }
  std::string_view* const fields = fields_.data();
  const auto ends_field = [&](size_t at) { return at == line.size() || line[at] == delimiter; };
  MarkFinder marks(line, delimiter, '"');
  for (size_t count = 0, start = 0;; ++count) {
    size_t end = marks.Next();
    if (ends_field(end)) {
      fields[count] = Trim({line.data() + start, end - start});
    } else if (const size_t quote = marks.Next();
               end == start && !ends_field(quote) && ends_field(quote + 1)) {
      fields[count] = {line.data() + start + 1, quote - start - 1};
      end = marks.Next();
    } else {
      size_ = count;
      const char* const after = TakeOdd(line.data() + start, line.end(), repair);
      if (after == nullptr) return false;
      end = static_cast<size_t>(after - line.data());
      marks.GoTo(end + 1);
    }
    if (end == line.size()) {
      size_ = count + 1;
      return true;
    }
    start = end + 1;
  }
}

// For a field with more to it than a pair of quotes around it. Gives its end, or null.
const char* CsvLine::TakeOdd(const char* start, const char* end, Repair repair) {
  start = SkipSpaces(start, end, delimiter_);
  if (*start != '"') {
    end = FindByte(start, end, delimiter_);
    fields_[size_] = Trim({start, end});
    return end;
  }
  const char* const after = TakeQuoted(start, end);
  return after != nullptr || repair == Repair::kNone ? after
                                                     : start + TakeRepaired({start, end}, repair);
}

// Gives the field's end. Takes nothing, and gives null, unless the closing quote ends the field.
const char* CsvLine::TakeQuoted(const char* start, const char* end) {
  const char* const first_quote = FindByte(++start, end, '"');
  const char* quote = first_quote;
  while (end - quote > 1 && quote[1] == '"') quote = FindByte(quote + 2, end, '"');
  if (quote == end) {
    unclosed_ = size_;
    return nullptr;
  }
  const char* const after = SkipSpaces(quote + 1, end, delimiter_);
  if (after != end && *after != delimiter_) return nullptr;
  if (quote == first_quote) {
    fields_[size_] = {start, quote};
    return after;
  }
  char* const text = unescaped_.data() + unescaped_size_;
  size_t size = 0;
  for (; start != quote; start += *start == '"' ? 2 : 1) text[size++] = *start;
  fields_[size_] = {text, size};
  unescaped_size_ += size;
  return after;
}

// Gives the field's size in the line.
size_t CsvLine::TakeRepaired(std::string_view rest, Repair repair) {
  size_t end = 0;
  if (repair == Repair::kAtDelimiter || repair == Repair::kAtDelimiterAfterQuote) {
    end = rest.find(delimiter_, repair == Repair::kAtDelimiter ? 0 : rest.find('"', 1));
  } else {
    const std::array<char, 3> marks = {'"', delimiter_, '"'};
    end = rest.find({marks.data(), repair == Repair::kAtQuoteAndDelimiter ? 2U : 3U}, 1);
    if (end != std::string_view::npos) ++end;
  }
  end = std::min(end, rest.size());
  std::string_view field = Trim(rest.substr(0, end));
  if (field.size() > 1 && field.ends_with('"')) field = field.substr(1, field.size() - 2);
  fields_[size_] = field;
  return end;
}

bool CsvLine::SplitAtLikeliest(std::string_view line) {
  char likeliest = kDelimiters[0];
  size_t most = 0;
  for (const char delimiter : kDelimiters) {
    Split(line, delimiter);
    if (size() > most) {
      most = size();
      likeliest = delimiter;
    }
  }
  return Split(line, likeliest);
}

}  // namespace calllog
