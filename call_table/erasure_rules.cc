#include "call_table/erasure_rules.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/checksum.h"
#include "base/error.h"
#include "base/sha256.h"
#include "rowkey/cells.h"

namespace calllog {
namespace {

constexpr size_t kTagDigits = 4;

uint16_t TagOf(std::string_view number) { return static_cast<uint16_t>(Crc32(number)); }

}  // namespace

std::string ErasureRule::HashOf(std::string_view number) {
  constexpr size_t kHashDigits = 32;
  std::string hash = fmt::format("{:04x}", TagOf(number));
  AppendSha256(number, kHashDigits, hash);
  return hash;
}

ErasureRule ErasureRule::FromRow(std::string id, const Row& row) {
  std::map<std::string, std::string> cells;
  for (const Cell& cell : row.cells) cells[cell.qualifier] = cell.value;
  const auto time = [&](const char* name) {
    if (const auto parsed = ParseStoredTime(cells[name])) return *parsed;
    throw Error("the erasure rule {} is damaged: its cell '{}' is not a time", id, name);
  };
  ErasureRule rule{.number_hash = cells["number"],
                   .period = {time("from"), time("to")},
                   .made_at = time("made_at"),
                   .lasting = cells["lasting"] == "yes"};
  rule.id = std::move(id);
  return rule;
}

std::vector<Cell> ErasureRule::ToCells() const {
  const std::string family(kCompanionFamily);
  return {{family, "from", LongTime(period.from)},
          {family, "lasting", lasting ? "yes" : "no"},
          {family, "made_at", LongTime(made_at)},
          {family, "number", number_hash},
          {family, "to", LongTime(period.to)}};
}

ErasureRules::ErasureRules(std::vector<ErasureRule> rules) : rules_(std::move(rules)) {
  std::ranges::stable_sort(rules_, {}, [](const ErasureRule& rule) { return rule.period.from; });
  for (size_t i = 0; i < rules_.size(); ++i) {
    const auto& [id, hash, period, made_at, lasting] = rules_[i];
    if (!hash.empty()) {
      by_hash_[hash].push_back(i);
      tags_.set(std::stoul(hash.substr(0, kTagDigits), nullptr, 16));
    } else if (!periods_.empty() && periods_.back().Contains(period.from)) {
      periods_.back().to = std::max(periods_.back().to, period.to);
    } else {
      periods_.push_back(period);
    }
  }
}

std::vector<Call> ErasureRules::TakeCovered(std::vector<PackedRecord>& records) const {
  std::vector<Call> covered;
  if (empty()) return covered;
  Record record;
  std::erase_if(records, [&](PackedRecord packed) {
    packed.UnpackInto(record);
    if (!Covers(record.call)) return false;
    covered.push_back(record.call);
    return true;
  });
  return covered;
}

bool ErasureRules::Covers(const Call& call) const {
  const auto contains = [&](const Period& period) { return period.Contains(call.time); };
  const auto period_of = [this](size_t rule) { return rules_[rule].period; };
  return std::ranges::any_of(periods_, contains) ||
         std::ranges::any_of(RulesOf(call.caller), contains, period_of) ||
         std::ranges::any_of(RulesOf(call.callee), contains, period_of);
}

bool ErasureRules::Expired(LocalTime time) const {
  return std::ranges::any_of(rules_, [&](const ErasureRule& rule) {
    return rule.lasting && rule.number_hash.empty() && rule.period.Contains(time);
  });
}

std::optional<LocalTime> ErasureRules::ErasedAt(std::string_view number) const {
  for (const size_t place : RulesOf(number)) {
    const ErasureRule& rule = rules_[place];
    if (rule.lasting && rule.period == Period{kEarliestTime, rule.made_at}) return rule.made_at;
  }
  return std::nullopt;
}

std::span<const size_t> ErasureRules::RulesOf(std::string_view number) const {
  if (by_hash_.empty() || !tags_[TagOf(number)]) return {};
  const auto found = by_hash_.find(ErasureRule::HashOf(number));
  return found == by_hash_.end() ? std::span<const size_t>() : found->second;
}

}  // namespace calllog
