#include "consumer/trail.h"

#include <fmt/core.h>

#include <sstream>

namespace calllog {
namespace {

constexpr std::string_view kTag = "calllog1";
constexpr size_t kMostMarks = 32;

}  // namespace

Trail Trail::Parse(std::string_view metadata, kafka::Offset committed) {
  std::istringstream words{std::string(metadata)};
  std::string tag;
  kafka::Offset written_for = 0;
  if (!(words >> tag >> written_for) || tag != kTag || written_for != committed) return {};
  Trail trail;
  for (Mark mark; words >> std::dec >> mark.offset >> std::hex >> mark.fingerprint;) {
    if (mark.offset < 0 || mark.offset >= committed) return {};
    trail.Add(mark);
  }
  return trail;
}

std::string Trail::ToMetadata(kafka::Offset committed) const {
  std::string metadata = fmt::format("{} {}", kTag, committed);
  for (const auto& [offset, fingerprint] : marks_) {
    if (offset < committed) metadata += fmt::format(" {} {:08x}", offset, fingerprint);
  }
  return metadata;
}

void Trail::Add(Mark mark) {
  while (!empty() && newest().offset >= mark.offset) DropNewest();
  marks_.push_back(mark);
  for (size_t after = marks_.size() - 1; after >= 2; --after) {
    const kafka::Offset gap_without = marks_[after].offset - marks_[after - 2].offset;
    if (gap_without / 3 < mark.offset - marks_[after].offset) {
      marks_.erase(marks_.begin() + static_cast<ptrdiff_t>(after - 1));
    }
  }
  if (marks_.size() > kMostMarks) marks_.erase(marks_.begin());
}

}  // namespace calllog
