#include "query/query.h"

#include <algorithm>
#include <queue>
#include <set>

#include "base/text.h"
#include "record/further_fields.h"
#include "record/party.h"

namespace calllog {
namespace {

constexpr int64_t kLargestClockChange = int64_t{2} * 3600;

LocalTime TimeIn(const Zone& zone, int64_t epoch_seconds) {
  return std::clamp(zone.FromEpochSeconds(epoch_seconds), kEarliestTime, kLatestTime);
}

// In seconds since 1970. A record from a repeated hour may keep its offset.
int64_t StartOf(const RecordView& view, const Zone& zone) {
  const LocalTime time = view.call.time;
  const std::optional<std::string> offset = FieldValue(view.fields, "utc_offset");
  cctz::time_point<cctz::seconds> midnight;
  if (offset && cctz::parse("%Ez", *offset, cctz::utc_time_zone(), &midnight)) {
    const int64_t start = (time - LocalTime()) + midnight.time_since_epoch().count();
    if (zone.FromEpochSeconds(start) == time) return start;
  }
  return zone.ToEpochSeconds(time);
}

Period Rest(const Period& stored, const Query& query) {
  return {std::max(stored.from, query.stored_from), stored.to};
}

// One number's records that the query wants.
class Stream {
 public:
  Stream(CallTable& table, const std::string& number, const Query& query)
      : query_(query),
        zone_(table.layout().zone),
        views_(table.LookUp(number, Rest(StoredPeriod(table, query), query))) {}

  // False at the end.
  bool Advance() {
    while (auto view = views_.Next()) {
      const LocalTime time = view->call.time;
      head_ = {std::move(*view), time};
      if (head_.side != query_.side.value_or(head_.side) || RepeatsCallToOneself()) continue;
      if (query_.zone) head_.call.time = TimeIn(*query_.zone, StartOf(head_, zone_));
      if (Wanted()) return true;
    }
    return false;
  }

  const FoundRecord& head() const { return head_; }

 private:
  // Such a call's records come first as made, and then again as received.
  bool RepeatsCallToOneself() {
    if (head_.call.caller != head_.call.callee) return false;
    if (head_.side == Side::kCallee) return head_.call == made_to_oneself_;
    made_to_oneself_ = head_.call;
    return false;
  }

  bool Wanted() const {
    const auto holds = [this](const FieldCondition& condition) {
      return FieldValue(head_.fields, condition.name).value_or("") == condition.value;
    };
    return query_.period.Contains(head_.call.time) &&
           (!query_.peer || head_.peer() == *query_.peer) &&
           std::ranges::all_of(query_.where, holds);
  }

  const Query& query_;
  const Zone& zone_;
  LookUp views_;
  FoundRecord head_;
  Call made_to_oneself_;
};

}  // namespace

std::string CleanTypedParty(const std::string& text) {
  if (Trim(text).empty()) throw UsageError("a number is empty");
  std::string party;
  if (const auto status = CleanParty(Trim(text), /*any_party=*/true, "number", party);
      !status.ok()) {
    throw UsageError("{}", status.rejection().detail);
  }
  return party;
}

FieldCondition FieldCondition::Parse(std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = Trim(text.substr(0, equals));
  if (equals == std::string_view::npos || name.empty()) {
    throw UsageError("'{:.64}' is not NAME=VALUE, such as disposition=BUSY", Printable(text));
  }
  return {std::string(name), std::string(text.substr(equals + 1))};
}

Period StoredPeriod(const CallTable& table, const Query& query) {
  if (!query.zone) return query.period;
  if (!table.zone_known()) {
    throw UsageError("the table does not say which zone its times are in; give --timezone");
  }
  const Zone& stored = table.layout().zone;
  return {TimeIn(stored, query.zone->ToEpochSeconds(query.period.from) - kLargestClockChange),
          TimeIn(stored, query.zone->ToEpochSeconds(query.period.to) + kLargestClockChange)};
}

void RunQuery(CallTable& table, const Query& query,
              const std::function<void(const FoundRecord&)>& emit) {
  // The time of a stream's head and the stream's index, the earliest on top.
  using Head = std::pair<LocalTime, size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<Stream> streams;
  const auto advance = [&](size_t i) {
    if (streams[i].Advance()) heads.emplace(streams[i].head().call.time, i);
  };
  for (const std::string& number : std::set(query.numbers.begin(), query.numbers.end())) {
    streams.emplace_back(table, number, query);
    advance(streams.size() - 1);
  }
  for (uint64_t count = 0; count < query.limit && !heads.empty(); ++count) {
    const size_t earliest = heads.top().second;
    heads.pop();
    emit(streams[earliest].head());
    advance(earliest);
  }
}

}  // namespace calllog
