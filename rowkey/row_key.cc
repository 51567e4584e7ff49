#include "rowkey/row_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kDurationDigits = 4;

// These two end their part with an underscore.
void AppendBucket(int bucket, std::string& out) {
  out += static_cast<char>('0' + bucket / 10);
  out += static_cast<char>('0' + bucket % 10);
  out += '_';
}

void AppendParty(std::string_view party, std::string& out) {
  if (std::ranges::none_of(party, [](char c) { return c == '_' || c == '%'; })) {
    out.append(party).append(1, '_');
    return;
  }
  for (const char c : party) {
    if (c == '_') {
      out += "%5F";
    } else if (c == '%') {
      out += "%25";
    } else {
      out += c;
    }
  }
  out += '_';
}

bool ParseParty(std::string_view text, std::string& party) {
  party.clear();
  for (size_t escape = text.find('%'); escape != std::string_view::npos; escape = text.find('%')) {
    party += text.substr(0, escape);
    text.remove_prefix(escape);
    if (Consume(text, "%5F")) {
      party += '_';
    } else if (Consume(text, "%25")) {
      party += '%';
    } else {
      return false;
    }
  }
  party += text;
  return !party.empty();
}

// Takes parts off the front of `text`, each with the underscore that ends it.
template <size_t kCount>
bool TakeParts(std::string_view& text, std::array<std::string_view, kCount>& parts) {
  for (std::string_view& part : parts) {
    const size_t end = text.find('_');
    if (end == std::string_view::npos) return false;
    part = text.substr(0, end);
    text.remove_prefix(end + 1);
  }
  return true;
}

struct KeyParts {
  std::string_view bucket, time, caller, callee, duration;
};

bool ParseParts(const KeyParts& parts, RowKey& key) {
  const auto& [bucket, time, caller, callee, duration] = parts;
  const auto local_time = ParseStoredTime(time);
  const auto seconds = ParseNumber<uint32_t>(duration);
  if (bucket.size() != 2 || !AllDigits(bucket) || !local_time || !seconds) return false;
  key.bucket = (bucket[0] - '0') * 10 + (bucket[1] - '0');
  key.call.time = *local_time;
  key.call.seconds = *seconds;
  key.spelling.long_time = !IsDigit(time[4]);
  key.spelling.odd_duration = duration.size() < kDurationDigits ||
                              (duration.size() > kDurationDigits && duration[0] == '0');
  return ParseParty(caller, key.call.caller) && ParseParty(callee, key.call.callee);
}

}  // namespace

int BucketOf(std::string_view owner, LocalTime time, int buckets) {
  int suffix = 0;
  int scale = 1;
  for (auto c = owner.rbegin(); c != owner.rend() && scale <= 1000; ++c) {
    if (!IsDigit(*c)) continue;
    suffix += (*c - '0') * scale;
    scale *= 10;
  }
  return (suffix ^ (static_cast<int>(time.year()) * 100 + time.month())) % buckets;
}

bool ParseKey(std::string_view text, RowKey& key) {
  std::array<std::string_view, 5> parts;
  if (!TakeParts(text, parts)) return false;
  const auto& [bucket, owner, time, peer, flag] = parts;
  const bool by_caller = flag == "1";
  key.side = by_caller ? Side::kCaller : Side::kCallee;
  return (by_caller || flag == "0") &&
         ParseParts({bucket, time, by_caller ? owner : peer, by_caller ? peer : owner, text}, key);
}

bool ParseKey(std::string_view text, RowKind kind, RowKey& key) {
  if (kind != RowKind::kTime) return ParseKey(text, key);
  std::array<std::string_view, 4> parts;
  if (!TakeParts(text, parts)) return false;
  const auto& [bucket, time, caller, callee] = parts;
  key.side = Side::kCaller;
  return ParseParts({bucket, time, caller, callee, text}, key);
}

void AppendKey(const Call& call, RowKind kind, int buckets, std::string& out) {
  const bool mirror = kind == RowKind::kMirror;
  const std::string& owner = mirror ? call.callee : call.caller;
  AppendBucket(BucketOf(owner, call.time, buckets), out);
  if (kind != RowKind::kTime) AppendParty(owner, out);
  AppendCompactTime(call.time, out);
  out += '_';
  if (kind == RowKind::kTime) AppendParty(owner, out);
  AppendParty(mirror ? call.caller : call.callee, out);
  if (kind != RowKind::kTime) out += mirror ? "0_" : "1_";
  AppendDuration(call.seconds, out);
}

std::string KeyOf(const Call& call, RowKind kind, int buckets) {
  std::string key;
  AppendKey(call, kind, buckets, key);
  return key;
}

std::string BucketPrefix(int bucket) { return fmt::format("{:02}_", bucket); }
std::string BucketEnd(int bucket) { return fmt::format("{:02}|", bucket); }

std::string OwnerPrefix(int bucket, std::string_view owner) {
  std::string prefix;
  AppendBucket(bucket, prefix);
  AppendParty(owner, prefix);
  return prefix;
}

void AppendDuration(uint32_t seconds, std::string& out) {
  const fmt::format_int digits(seconds);
  for (size_t size = digits.size(); size < kDurationDigits; ++size) out += '0';
  out.append(digits.data(), digits.size());
}

}  // namespace calllog
