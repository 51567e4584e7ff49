#include "web/activity.h"

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "query/peer_ranking.h"

namespace calllog::web {
namespace {

constexpr size_t kClosestPeers = 10;

// Each is named by so many characters of "yyyy-MM-dd HH:mm:ss".
struct Unit {
  const char* name;
  size_t size;
};

Unit UnitOf(const Period& period) {
  const auto& [from, to] = period;
  if (from.year() != to.year()) return {"year", 4};
  if (from.month() != to.month()) return {"month", 7};
  return from.day() != to.day() ? Unit{"day", 10} : Unit{"hour", 13};
}

struct BothWays {
  void Add(const CallView& view) { (view.side == Side::kCaller ? made : received).Add(view.call); }

  Json ToJson() const {
    return {{"calls", made.calls + received.calls},
            {"seconds", made.seconds + received.seconds},
            {"made", made.calls},
            {"received", received.calls},
            {"made_seconds", made.seconds},
            {"received_seconds", received.seconds}};
  }

  Totals made;
  Totals received;
};

}  // namespace

Json ActivityOf(const Period& period, const RecordSource& records) {
  const Unit unit = UnitOf(period);
  BothWays total;
  std::map<std::string, BothWays> series;
  PeerRanking peers;
  std::string time;
  records([&](const CallView& view) {
    time.clear();
    AppendLongTime(view.call.time, time);
    time.resize(unit.size);
    series[time].Add(view);
    total.Add(view);
    peers.Add(view);
  });

  Json activity = {{"total", total.ToJson()},
                   {"unit", unit.name},
                   {"series", Json::object()},
                   {"peers", Json::array()}};
  for (const auto& [name, part] : series) activity["series"][name] = part.ToJson();
  peers.Finish(kClosestPeers, [&](std::string_view peer, const Totals& with_peer) {
    activity["peers"].push_back(
        {{"number", peer}, {"calls", with_peer.calls}, {"seconds", with_peer.seconds}});
  });
  return activity;
}

}  // namespace calllog::web
