#include "maintenance/purge.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "base/sha256.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kKeysAtOnce = 2000;

LocalTime Now(const CallTable& table) {
  return table.layout().zone.FromEpochSeconds(std::time(nullptr));
}

ErasureRule RuleFor(const PurgeTarget& target, const CallTable& table) {
  ErasureRule rule{.number_hash = target.number ? ErasureRule::HashOf(*target.number) : "",
                   .period = target.period,
                   .made_at = Now(table),
                   .lasting = target.lasting};
  // The same purge, run again, replaces its own rule.
  constexpr size_t kIdDigits = 12;
  AppendSha256(fmt::format("{} {} {} {}", rule.number_hash, LongTime(target.period.from),
                           LongTime(target.period.to), target.lasting),
               kIdDigits, rule.id);
  constexpr int64_t kMostSecondsBehindUtc = int64_t{12} * 3600;
  if (target.lasting && !table.zone_known() &&
      target.period.to > rule.made_at - kMostSecondsBehindUtc) {
    throw UsageError(
        "the table shows no layout, so give its --timezone: the purge must know which "
        "calls began before it");
  }
  return rule;
}

// A number's stored calls from the future have a wrong date, and began before the purge too. Each
// day of them gets a rule, which is as narrow as it can be.
std::vector<ErasureRule> RulesForMisdatedCalls(const PurgeTarget& target, CallTable& table) {
  const Period future{Now(table) + 1, target.period.to};
  if (!target.lasting || !target.number || future.from > future.to) return {};
  std::map<cctz::civil_day, Period> days;
  for (auto views = table.LookUp(*target.number, future); const auto view = views.Next();) {
    const LocalTime time = view->call.time;
    days.try_emplace(cctz::civil_day(time), Period{time, time}).first->second.to = time;
  }
  std::vector<ErasureRule> rules;
  rules.reserve(days.size());
  for (const auto& [day, period] : days) rules.push_back(RuleFor({target.number, period}, table));
  return rules;
}

// Counts the rows of a target's calls, and may delete them.
class Eraser {
 public:
  using Filter = std::function<bool(const Call&)>;

  Eraser(CallTable& table, bool remove) : table_(table), remove_(remove) {}

  PurgeCounts Erase(const PurgeTarget& target, const Filter& doomed) {
    // An erasure rewrites all files of an embedded store anyway, and must leave the number in none.
    // Only a scan finds the row that a crash has left without the number's own.
    const bool rewrites_store = remove_ && target.lasting && table_.embedded();
    if (target.number && table_.time_view() == TimeView::kReady && !rewrites_store) {
      LookUpCalls(*target.number, target.period, doomed);
    } else {
      ScanRows(target.period, [&](const Call& call) {
        return (!target.number || call.caller == target.number || call.callee == target.number) &&
               doomed(call);
      });
    }
    return {counts_[0], counts_[1], counts_[2]};
  }

 private:
  // The time rows come last, so that a second run still finds the others by them.
  void ScanRows(const Period& period, const Filter& doomed) {
    const RowSelection selection{.period = period,
                                 .time_rows = table_.time_view() != TimeView::kOff};
    table_.ScanRows(selection, [&](RowStream& rows) {
      std::array<std::vector<std::string>, 3> keys;  // by kind
      while (const StoredRow* row = rows.Next()) {
        if (row->status == StoredRow::Status::kNotACall || !doomed(row->key.call)) continue;
        auto& of_kind = keys.at(static_cast<size_t>(row->kind));
        of_kind.push_back(row->row->key);
        if (of_kind.size() == kKeysAtOnce) Delete(row->kind, std::exchange(of_kind, {}));
      }
      for (size_t kind = 0; kind < keys.size(); ++kind)
        Delete(static_cast<RowKind>(kind), keys.at(kind));
    });
  }

  void LookUpCalls(const std::string& number, const Period& period, const Filter& doomed) {
    std::array<std::vector<Call>, 2> calls;  // by side
    Call last;
    for (auto views = table_.LookUp(number, period, /*erased_too=*/true);
         auto view = views.Next();) {
      if (std::exchange(last, view->call) == view->call || !doomed(view->call)) continue;
      auto& of_side = calls.at(static_cast<size_t>(view->side));
      of_side.push_back(view->call);
      if (of_side.size() == kKeysAtOnce) DeleteCalls(std::exchange(of_side, {}), view->side);
    }
    DeleteCalls(calls[0], Side::kCaller);
    DeleteCalls(calls[1], Side::kCallee);
  }

  // The number's own rows come last, so that a second run still finds the others by them.
  void DeleteCalls(const std::vector<Call>& calls, Side side) {
    for (const RowKind kind : {RowKindOf(Opposite(side)), RowKind::kTime, RowKindOf(side)}) {
      std::vector<std::string> keys;
      for (Row& row : table_.Fetch(kind, table_.KeysOf(calls, kind))) {
        if (!row.cells.empty()) keys.push_back(std::move(row.key));
      }
      Delete(kind, keys);
    }
  }

  void Delete(RowKind kind, const std::vector<std::string>& keys) {
    counts_.at(static_cast<size_t>(kind)) += keys.size();
    if (remove_) table_.Delete(kind, keys);
  }

  CallTable& table_;
  const bool remove_;
  std::array<std::atomic<uint64_t>, 3> counts_{};  // by kind
};

}  // namespace

PurgeCounts CountRows(CallTable& table, const PurgeTarget& target) {
  return Eraser(table, /*remove=*/false).Erase(target, [](const Call&) { return true; });
}

PurgeCounts Purge(CallTable& table, const PurgeTarget& target) {
  // No rule may keep out calls that are yet to be made, even if its purge is interrupted.
  ErasureRule rule = RuleFor(target, table);
  rule.period.to = std::min(rule.period.to, rule.made_at);
  std::vector<ErasureRule> rules = RulesForMisdatedCalls(target, table);
  rules.push_back(rule);
  table.PutErasureRules(rules);
  // A call that began after the rule stays, since writers may be storing it. One from the future
  // has a wrong date, and goes.
  const PurgeCounts counts = Eraser(table, /*remove=*/true).Erase(target, [&](const Call& call) {
    return call.time <= rule.period.to || call.time > Now(table);
  });
  if (rule.lasting) {
    table.DropDeleted();
  } else {
    table.DeleteErasureRule(rule.id);
  }
  return counts;
}

uint64_t DeleteErasedRows(CallTable& table, const Period& period) {
  const auto rules = table.erasure_rules();
  const PurgeCounts counts =
      Eraser(table, /*remove=*/true).Erase({.period = period}, [&](const Call& call) {
        return rules->Covers(call);
      });
  table.DropDeleted();
  return counts.caller_rows + counts.callee_rows + counts.time_rows;
}

std::string ListRules(const ErasureRules& rules) {
  if (rules.empty()) return "no rules\n";
  constexpr std::string_view kLine = "{:<12}  {:<19}  {:<10}  {:<19}  {:<19}  {}\n";
  const auto bound = [](LocalTime time) {
    return time == kEarliestTime || time == kLatestTime ? "-" : LongTime(time);
  };
  std::vector<ErasureRule> by_age = rules.all();
  std::ranges::stable_sort(by_age, {}, &ErasureRule::made_at);
  std::string text = fmt::format(kLine, "id", "made", "calls of", "from", "to", "state");
  for (const ErasureRule& rule : by_age) {
    text +=
        fmt::format(kLine, rule.id, LongTime(rule.made_at),
                    rule.number_hash.empty() ? "everyone" : "one number", bound(rule.period.from),
                    bound(rule.period.to), rule.lasting ? "lasting" : "unfinished");
  }
  return text;
}

void ForgetRule(CallTable& table, const std::string& id) {
  if (!std::ranges::contains(table.erasure_rules()->all(), id, &ErasureRule::id)) {
    throw UsageError("there is no rule '{}'; calllog purge --list shows them", id);
  }
  table.DeleteErasureRule(id);
}

}  // namespace calllog
