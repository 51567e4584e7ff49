#include "consumer/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/checksum.h"

namespace calllog {

void Cursor::Sample::Fill(const kafka::Message& message) {
  constexpr size_t kHeadBytes = 256;
  offset = message.offset;
  timestamp = message.timestamp;
  size = message.content.value.size();
  head = message.content.value.substr(0, kHeadBytes);
}

Mark Cursor::Sample::ToMark() const {
  return {offset, Crc32(fmt::format("{} {} {}", timestamp, size, head))};
}

Cursor::Cursor(kafka::Offset committed, Trail trail)
    : trail_(std::move(trail)),
      next_(std::max<kafka::Offset>(committed, 0)),
      probing_(!trail_.empty()) {}

bool Cursor::Advance(const kafka::Message& message) {
  if (probing_ || doubted_ || message.broker != broker_ || message.offset < next_) return false;
  Take(message);
  return true;
}

void Cursor::Take(const kafka::Message& message) {
  next_ = message.offset;
  if (message.partition_end) return;
  ++next_;
  last_.Fill(message);
  last_is_unmarked_ = true;
}

std::optional<Mark> Cursor::MarkLast() {
  if (std::exchange(last_is_unmarked_, false)) trail_.Add(last_mark_.emplace(last_.ToMark()));
  return last_mark_;
}

Cursor::Step Cursor::Examine(const kafka::Message& message, kafka::Offset oldest) {
  MarkLast();
  broker_ = message.broker;
  const bool doubted = std::exchange(doubted_, false);
  const bool shortened = std::exchange(shortened_, false);
  if (probing_ && !doubted) return Compare(message, oldest);
  if (!trail_.empty()) return Probe();
  if (message.offset < next_ || (shortened && next_ > 0)) return StartOver();
  Take(message);
  return {.take = true};
}

Cursor::Step Cursor::Probe() {
  probing_ = true;
  return {.seek = trail_.newest().offset};
}

Cursor::Step Cursor::Compare(const kafka::Message& message, kafka::Offset oldest) {
  const Mark mark = trail_.newest();
  Sample found;
  found.Fill(message);
  const bool same = !message.partition_end && found.ToMark() == mark;
  // Then the message is the oldest that there is, and there is nothing to go back to.
  const bool expired = mark.offset < std::min(oldest, message.offset);
  if (!same && !expired) {
    diverged_ = true;
    trail_.DropNewest();
    return trail_.empty() ? StartOver() : Probe();
  }
  probing_ = false;
  Take(message);
  Step step{.take = !same};
  if (std::exchange(diverged_, false)) step.rewound_to = same ? next_ : message.offset;
  return step;
}

// The library goes on at the oldest record if offset 0 is gone.
Cursor::Step Cursor::StartOver() {
  probing_ = diverged_ = false;
  next_ = 0;
  return {.seek = 0, .rewound_to = 0};
}

}  // namespace calllog
