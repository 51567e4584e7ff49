#include "base/clock.h"

#include <gtest/gtest.h>

#include "base/stop.h"
#include "tests/support/fake_clock.h"

namespace calllog {
namespace {

using namespace std::chrono_literals;

TEST(Clock, IsRealAgainAfterAFakeOne) {
  const auto start = Clock::now();
  FakeClock().Advance(24h);
  EXPECT_LT(Clock::now() - start, 24h);
  EXPECT_FALSE(Stop().WaitFor(2ms));
  EXPECT_GE(Clock::now() - start, 2ms);
}

TEST(Clock, UntilRoundsUpAndIsNeverNegative) {
  const FakeClock clock;
  const auto deadline = Clock::now() + 1500us;
  EXPECT_EQ(Until(deadline), 2ms);
  clock.Advance(1s);
  EXPECT_EQ(Until(deadline), 0ms);
}

TEST(Interval, IsDueOnceAPeriodAndDoesNotCatchUp) {
  const FakeClock clock;
  Interval interval(1s);
  clock.Advance(999ms);
  EXPECT_FALSE(interval.Due());
  clock.Advance(1ms);
  EXPECT_TRUE(interval.Due());
  clock.Advance(1h);
  EXPECT_TRUE(interval.Due());
  EXPECT_FALSE(interval.Due());
}

}  // namespace
}  // namespace calllog
