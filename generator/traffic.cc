#include "generator/traffic.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "generator/dice.h"

namespace calllog {
namespace {

constexpr uint64_t kLongestSeconds = 1800;

uint64_t AnyoneBut(uint64_t caller, uint64_t subscribers, Dice& dice) {
  return (caller + 1 + dice.Below(subscribers - 1)) % subscribers;
}

class RandomTraffic : public Traffic {
 public:
  RandomTraffic(uint64_t seed, uint64_t subscribers, Period period)
      : dice_(seed), subscribers_(subscribers), period_(period) {}

  PlannedCall Next() override {
    PlannedCall call{.caller = dice_.Below(subscribers_)};
    call.callee = AnyoneBut(call.caller, subscribers_, dice_);
    const auto span = static_cast<uint64_t>(period_.to - period_.from) + 1;
    call.time = period_.from + static_cast<int64_t>(dice_.Below(span));
    call.seconds = static_cast<uint32_t>(dice_.Below(kLongestSeconds + 1));
    return call;
  }

 private:
  Dice dice_;
  const uint64_t subscribers_;
  const Period period_;
};

// A clock that runs fast in busy hours: calls that are evenly spread over its ticks follow the day.
class Rhythm {
 public:
  explicit Rhythm(const Period& period)
      : first_day_(period.from), from_(TickOf(period.from)), span_(TickOf(period.to + 1) - from_) {}

  // The time by which `fraction` of the period's calls have been made.
  LocalTime At(double fraction) const {
    int64_t tick =
        from_ + std::min(span_ - 1, static_cast<int64_t>(fraction * static_cast<double>(span_)));
    const cctz::civil_day day = first_day_ + tick / kTicksADay;
    tick %= kTicksADay;
    size_t hour = 0;
    for (; tick >= kBusyness[hour] * 3600; ++hour) tick -= kBusyness[hour] * 3600;
    const int64_t second = tick / kBusyness[hour];
    return LocalTime(day.year(), day.month(), day.day(), static_cast<int64_t>(hour), second / 60,
                     second % 60);
  }

 private:
  static constexpr std::array<int64_t, 24> kBusyness = {
      3, 2, 1, 1, 1, 2, 5, 12, 24, 36, 40, 38, 30, 30, 34, 36, 36, 38, 34, 30, 26, 18, 10, 6};
  static constexpr int64_t kTicksADay =
      3600 * std::accumulate(kBusyness.begin(), kBusyness.end(), int64_t{0});

  int64_t TickOf(LocalTime time) const {
    const auto* const hour = kBusyness.begin() + time.hour();
    return (cctz::civil_day(time) - first_day_) * kTicksADay +
           3600 * std::accumulate(kBusyness.begin(), hour, int64_t{0}) +
           *hour * (time.minute() * 60 + time.second());
  }

  const cctz::civil_day first_day_;
  const int64_t from_;
  const int64_t span_;
};

class RealisticTraffic : public Traffic {
 public:
  RealisticTraffic(uint64_t seed, uint64_t subscribers, Period period, uint64_t calls)
      : dice_(seed), subscribers_(subscribers), calls_(calls), rhythm_(period) {}

  PlannedCall Next() override {
    if (made_ == calls_) {
      made_ = 0;
      redials_.clear();
    }
    const LocalTime time =
        rhythm_.At((static_cast<double>(made_++) + dice_.Fraction()) / static_cast<double>(calls_));
    const bool redial = !redials_.empty() && redials_.begin()->first <= time;
    PlannedCall call = redial ? redials_.extract(redials_.begin()).mapped() : NewCall(time);
    if (dice_.Chance(kAnsweredPercent)) {
      call.seconds = static_cast<uint32_t>(1 + dice_.Skewed(kLongestSeconds));
    } else if (dice_.Chance(kRedialPercent)) {
      PlannedCall again = call;
      again.time += static_cast<int64_t>(20 + dice_.Skewed(600));
      redials_.emplace(again.time, again);
    }
    return call;
  }

 private:
  static constexpr uint64_t kAnsweredPercent = 78;
  static constexpr uint64_t kRedialPercent = 55;
  static constexpr uint64_t kInCirclePercent = 80;
  static constexpr uint64_t kCircleRadius = 6;

  // A subscriber's circle is its neighbours on a ring, so that friendship is mutual.
  PlannedCall NewCall(LocalTime time) {
    const uint64_t caller =
        dice_.Chance(50) ? dice_.Skewed(subscribers_) : dice_.Below(subscribers_);
    if (!dice_.Chance(kInCirclePercent)) {
      return {caller, AnyoneBut(caller, subscribers_, dice_), time};
    }
    const uint64_t distance = 1 + dice_.Skewed(std::min(kCircleRadius, subscribers_ - 1));
    const uint64_t step = dice_.Chance(50) ? distance : subscribers_ - distance;
    return {caller, (caller + step) % subscribers_, time};
  }

  Dice dice_;
  const uint64_t subscribers_;
  const uint64_t calls_;
  const Rhythm rhythm_;
  uint64_t made_ = 0;
  std::multimap<LocalTime, PlannedCall> redials_;
};

}  // namespace

std::unique_ptr<Traffic> MakeRandomTraffic(uint64_t seed, uint64_t subscribers, Period period) {
  return std::make_unique<RandomTraffic>(seed, subscribers, period);
}

std::unique_ptr<Traffic> MakeRealisticTraffic(uint64_t seed, uint64_t subscribers, Period period,
                                              uint64_t calls) {
  return std::make_unique<RealisticTraffic>(seed, subscribers, period, calls);
}

}  // namespace calllog
