// The keys of a call's rows. docs/format.md is their contract.
//
//   SS_owner_yyyyMMddHHmmss_peer_flag_duration    the caller's row, and its mirror
//   SS_yyyyMMddHHmmss_caller_callee_duration      the time row
#pragma once

#include <string>
#include <string_view>

#include "rowkey/call.h"

namespace calllog {

// A call's rows. The time row is in the companion table.
enum class RowKind { kCaller, kMirror, kTime };

constexpr RowKind RowKindOf(Side side) {
  return side == Side::kCaller ? RowKind::kCaller : RowKind::kMirror;
}

// The salt: (the owner's last four digits XOR yyyyMM) mod `buckets`.
int BucketOf(std::string_view owner, LocalTime time, int buckets);

// Ways to spell a key. The default is the only one that we write; the rest come from Java.
struct KeySpelling {
  bool operator==(const KeySpelling&) const = default;

  bool long_time = false;     // yyyy-MM-dd HH:mm:ss
  bool odd_duration = false;  // not padded to four digits
};

// What a stored key says.
struct RowKey : CallView {
  bool Misplaced(int buckets) const { return bucket != BucketOf(owner(), call.time, buckets); }
  // Whether it is the key that we would write.
  bool Canonical(int buckets) const { return spelling == KeySpelling() && !Misplaced(buckets); }

  int bucket = 0;
  KeySpelling spelling;
};

// Reads any spelling into `key`, whose memory is reused. False if `text` is not the key of a call
// in the main table.
bool ParseKey(std::string_view text, RowKey& key);
// The same for the table that holds rows of this kind. A time row reads as the caller's view.
bool ParseKey(std::string_view text, RowKind kind, RowKey& key);

void AppendKey(const Call& call, RowKind kind, int buckets, std::string& out);
std::string KeyOf(const Call& call, RowKind kind, int buckets);

// "SS_" and "SS_owner_": what all keys of a bucket, and of an owner in it, begin with.
std::string BucketPrefix(int bucket);
std::string OwnerPrefix(int bucket, std::string_view owner);

// "SS|", which sorts after all keys of its bucket and before the next bucket.
std::string BucketEnd(int bucket);

// Seconds, padded to four digits.
void AppendDuration(uint32_t seconds, std::string& out);

}  // namespace calllog
