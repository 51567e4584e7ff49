#include "query/spellings.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>

#include "base/log.h"
#include "base/parallel.h"
#include "base/text.h"
#include "hbase_client/scanner.h"
#include "query/query.h"
#include "record/numbering.h"
#include "record/party.h"
#include "rowkey/row_key.h"

namespace calllog {
namespace {

// Those of `parties` that own a row in the bucket. Each seek finds the next key, and so also rules
// out all parties that sort before it. Most tables need only a few seeks for hundreds of parties.
std::vector<std::string> OwnersAmong(CallTable& table, int bucket,
                                     const std::set<std::string>& parties) {
  std::map<std::string, std::string> by_prefix;
  for (const std::string& party : parties) by_prefix[OwnerPrefix(bucket, party)] = party;
  std::vector<std::string> owners;
  const std::string stop = PrefixEnd(by_prefix.rbegin()->first);
  for (auto next = by_prefix.begin(); next != by_prefix.end();) {
    const auto key = table.FirstKeyIn({.start = next->first, .stop = stop});
    if (!key) break;
    next = by_prefix.upper_bound(*key);
    const auto& [prefix, party] = *std::prev(next);
    if (key->starts_with(prefix)) owners.push_back(party);
  }
  return owners;
}

}  // namespace

std::string ReadTypedParty(CallTable& table, const std::string& text) {
  std::string party = CleanTypedParty(text);
  if (!IsPhoneNumber(party) && !table.LookUp(party, {}, /*erased_too=*/true).Next()) {
    if (auto number = NumberAsTyped(party)) {
      party = std::move(*number);
    } else if (ResemblesNumber(party)) {
      throw UsageError(
          "'{}' is not a number, and no party in the table has this name; give one whole number, "
          "without wildcards",
          Printable(party));
    }
  }
  Numbering(table.layout().country).Normalize(party);
  return party;
}

std::vector<std::string> OtherSpellingsWithCalls(CallTable& table, const std::string& party,
                                                 const Period& period) {
  Numbering numbering(table.layout().country);
  std::string number = NumberAsTyped(party).value_or(party);
  numbering.Normalize(number);
  std::set<std::string> spellings = numbering.OtherSpellings(number);
  if (number != party) spellings.insert(number);
  if (spellings.empty()) return {};

  std::mutex mutex;
  std::set<std::string> owners;
  InParallel(static_cast<size_t>(table.layout().buckets), table.scan_threads(), [&](size_t bucket) {
    const auto found = OwnersAmong(table, static_cast<int>(bucket), spellings);
    const std::lock_guard lock(mutex);
    owners.insert(found.begin(), found.end());
  });
  std::erase_if(owners, [&](const std::string& owner) { return !HasCalls(table, owner, period); });
  return {owners.begin(), owners.end()};
}

bool WarnOfOtherSpellings(CallTable& table, const std::vector<std::string>& parties,
                          const Period& period, std::string_view consequence) {
  const std::set<std::string> given(parties.begin(), parties.end());
  bool warned = false;
  for (const std::string& party : given) {
    std::vector<std::string> others = OtherSpellingsWithCalls(table, party, period);
    std::erase_if(others, [&](const std::string& other) { return given.contains(other); });
    if (others.empty()) continue;
    log::Warning("{} is also stored as {}; {}", party, fmt::join(others, " and "), consequence);
    warned = true;
  }
  return warned;
}

// Merges the buckets, with one seek for each party in each.
std::vector<std::string> PartiesFrom(CallTable& table, const std::string& start, size_t most) {
  std::map<std::pair<std::string, int>, std::string> heads;  // by party and bucket: the range's end
  std::mutex mutex;
  const auto seek = [&](int bucket, ScanRequest range) {
    RowKey key;
    for (std::optional<std::string> found; (found = table.FirstKeyIn(range));
         range.start = *found + '\0') {
      if (!ParseKey(*found, key)) continue;
      const std::lock_guard lock(mutex);
      heads[{key.owner(), bucket}] = range.stop;
      return;
    }
  };
  InParallel(static_cast<size_t>(table.layout().buckets), table.scan_threads(), [&](size_t bucket) {
    std::string prefix = OwnerPrefix(static_cast<int>(bucket), start);
    prefix.pop_back();
    seek(static_cast<int>(bucket), {.start = prefix, .stop = PrefixEnd(prefix)});
  });
  const bool any_erased = !table.erasure_rules()->empty();
  std::set<std::string> parties;
  while (!heads.empty() && parties.size() < most) {
    const auto head = heads.extract(heads.begin());
    const auto& [party, bucket] = head.key();
    if (!parties.contains(party) && (!any_erased || HasCalls(table, party))) parties.insert(party);
    seek(bucket, {.start = PrefixEnd(OwnerPrefix(bucket, party)), .stop = head.mapped()});
  }
  return {parties.begin(), parties.end()};
}

bool HasCalls(CallTable& table, const std::string& party, const Period& period) {
  return table.LookUp(party, period).Next().has_value();
}

}  // namespace calllog
