#include "generator/generator.h"

#include "tests/support/fixtures.h"

namespace calllog {
namespace {

TEST(Generator, CallsAreWithinThePeriodAndBetweenDistinctSubscribers) {
  const Period period(LocalTime(2020, 2, 1), LocalTime(2020, 3, 1) - 1);
  for (const bool realistic : {false, true}) {
    Generator generator({.subscribers = 2, .period = period, .realistic = realistic, .count = 500});
    for (int i = 0; i < 500; ++i) {
      const Call& call = generator.Next();
      ASSERT_TRUE(period.Contains(call.time)) << call.time;
      ASSERT_NE(call.caller, call.callee);
      ASSERT_THAT(call.caller, testing::StartsWith("999"));
    }
  }
}

TEST(Generator, SingleNumberIsAUsageError) {
  EXPECT_THROW(Generator({.numbers = {"101"}}), UsageError);
}

}  // namespace
}  // namespace calllog
