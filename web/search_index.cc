#include "web/search_index.h"

#include <unicode/translit.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/text.h"

namespace calllog::web {
namespace {

size_t FindIn(std::string_view text, std::string_view part) {
  const void* found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? std::string_view::npos
                          : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

}  // namespace

std::string Folded(std::string_view text) {
  std::string folded;
  if (IsPlainAscii(text)) {
    folded = Lower(text);  // the same as below, at a hundredth of the cost
  } else {
    UErrorCode status = U_ZERO_ERROR;
    thread_local const std::unique_ptr<icu::Transliterator> kPlain(
        icu::Transliterator::createInstance(
            "NFKD; [[:Nonspacing Mark:][:Format:]] Remove; Latin-ASCII", UTRANS_FORWARD, status));
    if (!kPlain) throw Error("ICU cannot fold names: {}", u_errorName(status));
    icu::UnicodeString wide = icu::UnicodeString::fromUTF8(text);
    kPlain->transliterate(wide.foldCase());
    wide.foldCase().toUTF8String(folded);
  }
  std::ranges::replace_if(folded, IsControl, ' ');
  return folded;
}

SearchIndex::SearchIndex(const sqlite::Database& report) {
  constexpr size_t kBlockBytes = size_t{256} << 10;
  std::string block;
  const auto end_block = [&] {
    lines_.Write(block);
    block_ends_.push_back(lines_.Size());
    block.clear();
  };
  report.Query("SELECT telephone, name FROM tb_contacts", {}, [&](const sqlite::Statement& row) {
    const std::string number = Folded(row.text(0));
    block.append(number).append(1, '\t').append(Folded(row.text(1))).append(1, '\r');
    block.append(number == row.text(0) ? "" : row.text(0)).append(1, '\n');
    if (block.size() >= kBlockBytes) end_block();
  });
  end_block();
}

void SearchIndex::FindEnding(std::string_view end, const Visitor& visit) const {
  Find({Folded(end) + '\t'}, visit);
}

void SearchIndex::FindWords(std::string_view text, const Visitor& visit) const {
  std::string folded = Folded(text);
  std::ranges::replace(folded, ',', ' ');
  std::vector<std::string> words = Split(folded, ' ');
  std::erase(words, "");
  std::ranges::sort(words, std::greater(), &std::string::size);
  if (!words.empty()) Find(words, visit);
}

void SearchIndex::Find(const std::vector<std::string>& parts, const Visitor& visit) const {
  uint64_t start = 0;
  for (const uint64_t end : block_ends_) {
    const std::string block = lines_.ReadAt(start, end - start);
    start = end;
    std::string_view rest = block;
    for (size_t at = 0; (at = FindIn(rest, parts.front())) != std::string_view::npos;) {
      rest.remove_prefix(rest.rfind('\n', at) + 1);
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(line.size() + 1);
      if (!std::ranges::all_of(parts, [&](const std::string& part) { return line.contains(part); }))
        continue;
      const std::string_view own = line.substr(line.find('\r') + 1);
      if (!visit(std::string(own.empty() ? line.substr(0, line.find('\t')) : own))) return;
    }
  }
}

}  // namespace calllog::web
