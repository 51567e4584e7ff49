#include "generator/generator.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "record/call_text.h"

namespace calllog {
namespace {

std::unique_ptr<Traffic> TrafficFor(const GeneratorSettings& settings) {
  constexpr uint64_t kCallsADay = 5;
  const uint64_t subscribers =
      settings.numbers.empty() ? settings.subscribers : settings.numbers.size();
  if (subscribers < 2) throw UsageError("a call needs two different numbers, and there is one");
  const Period& period = settings.period;
  if (!settings.realistic) return MakeRandomTraffic(settings.seed, subscribers, period);
  const auto days = static_cast<uint64_t>((period.to - period.from) / 86'400 + 1);
  return MakeRealisticTraffic(settings.seed, subscribers, period,
                              settings.count.value_or(kCallsADay * days * subscribers));
}

}  // namespace

Generator::Generator(GeneratorSettings settings)
    : settings_(std::move(settings)), traffic_(TrafficFor(settings_)) {}

const Call& Generator::Next() {
  const PlannedCall planned = traffic_->Next();
  SetNumber(planned.caller, call_.caller);
  SetNumber(planned.callee, call_.callee);
  call_.time = planned.time;
  call_.seconds = planned.seconds;
  return call_;
}

void Generator::WriteTo(Output& output, const Stop& stop) {
  std::string line;
  for (uint64_t made = 0; made < settings_.count.value_or(UINT64_MAX); ++made) {
    line.clear();
    AppendCallLine(Next(), line);
    output.Write(line);
    if (settings_.count) {
      if (stop.requested()) throw Interrupted();
    } else {
      output.Flush();
      if (stop.WaitFor(settings_.interval)) break;
    }
  }
  output.Flush();
}

void Generator::SetNumber(uint64_t subscriber, std::string& number) const {
  constexpr uint64_t kPrefix = 99'900'000'000;
  constexpr uint64_t kScatter = 61'803'399;  // shares no factor with ten, so no two collide
  if (!settings_.numbers.empty()) {
    number = settings_.numbers[subscriber];
    return;
  }
  const fmt::format_int digits(kPrefix +
                               (subscriber + 1) * kScatter % GeneratorSettings::kMostSubscribers);
  number.assign(digits.data(), digits.size());
}

}  // namespace calllog
