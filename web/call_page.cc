#include "web/call_page.h"

#include <deque>

#include "base/text.h"

namespace calllog::web {
namespace {

struct PageIsFull {};

std::string HashOf(const FoundRecord& record) {
  return FieldsColumn(record.fields).substr(kFieldsPrefix.size());
}

// Follows records as they come, and tells on which side of a position each lies.
class Marker {
 public:
  explicit Marker(const Position& position) : position_(position) {}

  std::weak_ordering Compare(const FoundRecord& record) {
    const auto by_call =
        std::tie(record.stored_time, record.peer(), record.call.seconds, record.side) <=>
        std::tie(position_.time, position_.peer, position_.seconds, position_.side);
    if (std::is_neq(by_call)) return by_call;
    if (passed_) return std::weak_ordering::greater;
    passed_ = HashOf(record) == position_.record;
    return passed_ ? std::weak_ordering::equivalent : std::weak_ordering::less;
  }

 private:
  const Position& position_;
  bool passed_ = false;
};

}  // namespace

Position Position::Of(const FoundRecord& record) {
  return {record.stored_time, record.peer(), record.call.seconds, record.side, HashOf(record)};
}

std::string Position::ToString() const {
  std::string text;
  AppendCompactTime(time, text);
  return fmt::format("{}.{}.{}.{}.{}", text, seconds, static_cast<int>(side), record, peer);
}

Position Position::Parse(std::string_view text) {
  const std::vector<std::string> parts = Split(text, '.');
  const auto time = parts.size() > 4 ? ParseStoredTime(parts[0]) : std::nullopt;
  const auto seconds = time ? ParseNumber<uint32_t>(parts[1]) : std::nullopt;
  if (!seconds) throw UsageError("after and before take the next or previous of an earlier answer");
  text.remove_prefix(parts[0].size() + parts[1].size() + parts[2].size() + parts[3].size() + 4);
  return {*time, std::string(text), *seconds, parts[2] == "0" ? Side::kCaller : Side::kCallee,
          parts[3]};
}

CallPage PageOf(const PageRequest& request, const RecordSource& records) {
  std::optional<Marker> after(request.after);
  std::optional<Marker> before(request.before);
  CallPage page{.earlier = after || request.offset > 0};
  std::deque<FoundRecord> taken;
  uint64_t skipped = 0;
  try {
    records([&](const FoundRecord& record) {
      if (after && std::is_lteq(after->Compare(record))) return;
      if (skipped++ < request.offset) return;
      if (before ? std::is_gteq(before->Compare(record)) : taken.size() == request.limit)
        throw PageIsFull();
      taken.push_back(record);
      if (taken.size() <= request.limit) return;
      taken.pop_front();
      page.earlier = true;
    });
  } catch (const PageIsFull&) {
    page.more = true;
  }
  page.records.assign(taken.begin(), taken.end());
  return page;
}

}  // namespace calllog::web
