#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hbase_client/row.h"
#include "rowkey/record_list.h"

namespace calllog {

// Says that some calls must not be stored or shown.
struct ErasureRule {
  // What a rule holds in place of a number.
  static std::string HashOf(std::string_view number);

  // Throws Error if the row is damaged.
  static ErasureRule FromRow(std::string id, const Row& row);
  std::vector<Cell> ToCells() const;

  std::string id;
  std::string number_hash;  // empty for all numbers
  Period period;
  LocalTime made_at;
  bool lasting = true;  // if not, it ends when its purge has finished
};

// All rules of a table at one moment. For any number of threads.
class ErasureRules {
 public:
  explicit ErasureRules(std::vector<ErasureRule> rules = {});

  bool Covers(const Call& call) const;
  // Removes the records that the rules cover, and returns their calls.
  std::vector<Call> TakeCovered(std::vector<PackedRecord>& records) const;
  // Whether all calls up to this time were purged for their age.
  bool Expired(LocalTime time) const;
  // When all calls of this number were last purged, if they ever were.
  std::optional<LocalTime> ErasedAt(std::string_view number) const;

  bool empty() const { return rules_.empty(); }
  const std::vector<ErasureRule>& all() const { return rules_; }

 private:
  static constexpr size_t kTags = size_t{1} << 16;

  // The places in `rules_` of those that name this number.
  std::span<const size_t> RulesOf(std::string_view number) const;

  std::vector<ErasureRule> rules_;
  std::vector<Period> periods_;  // of the rules for all numbers, joined where they overlap
  std::unordered_map<std::string, std::vector<size_t>> by_hash_;
  std::bitset<kTags> tags_;  // spares nearly all numbers the hashing
};

}  // namespace calllog
