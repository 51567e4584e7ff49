#include "consumer/pacer.h"

#include <gtest/gtest.h>

#include "tests/support/fake_clock.h"

namespace calllog {
namespace {

using namespace std::chrono_literals;

TEST(Pacer, KeepsToItsRateThoughEachWakeUpIsLate) {
  for (const size_t rate : {1U, 7U, 300U, 50'000U}) {
    const FakeClock clock;
    Pacer pacer(rate);
    for (size_t records = 0; records < 60 * rate; records += pacer.round_size()) {
      pacer.Count(pacer.round_size());
      clock.Advance(pacer.Delay() + 5ms);
    }
    EXPECT_NEAR(Seconds(clock.elapsed()), 60, 0.01) << rate;
  }
}

TEST(Pacer, EarnsNoBurstWhileIdle) {
  const FakeClock clock;
  Pacer pacer(100);
  clock.Advance(1h);
  pacer.Count(100);
  EXPECT_GT(pacer.Delay(), 900ms);
}

TEST(Pacer, NeverDelaysWithoutARate) {
  Pacer pacer(0);
  pacer.Count(1'000'000);
  EXPECT_EQ(pacer.Delay(), 0ms);
}

}  // namespace
}  // namespace calllog
