#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "report/sqlite/sqlite.h"

namespace calllog::web {

// Without differences of case, accents and typographic punctuation.
std::string Folded(std::string_view text);

// All numbers and names of a report, folded, in a scratch file that is quick to read through. For
// any number of threads.
class SearchIndex {
 public:
  // Returns whether to go on.
  using Visitor = std::function<bool(const std::string& number)>;

  explicit SearchIndex(const sqlite::Database& report);

  void FindEnding(std::string_view end, const Visitor& visit) const;
  // Each word must be somewhere in the number or in its name.
  void FindWords(std::string_view text, const Visitor& visit) const;

 private:
  // The first of `parts` should be the rarest.
  void Find(const std::vector<std::string>& parts, const Visitor& visit) const;

  // A line is the folded number, a TAB, the folded name, and a CR. Then comes the number itself, if
  // folding has changed it.
  File lines_ = File::Scratch({});
  std::vector<uint64_t> block_ends_;
};

}  // namespace calllog::web
