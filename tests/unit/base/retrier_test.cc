#include "base/retrier.h"

#include "tests/support/fake_clock.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using namespace std::chrono_literals;

void Down() { throw Unavailable("down"); }
void Denied() { throw NeedsOperator("denied"); }

TEST(Retrier, RepeatsUntilSuccessAndShowsTheOutage) {
  const FakeClock clock;
  Retrier retrier(Retrier::kForEver);
  int tries = 0;
  retrier.Run([&] {
    EXPECT_EQ(retrier.outage().value_or("none"), tries > 0 ? "denied" : "none");
    if (++tries < 3) Denied();
  });
  EXPECT_EQ(retrier.retries(), 2);
  EXPECT_FALSE(retrier.outage());
}

TEST(Retrier, PausesDoubleUpToFiveSeconds) {
  const FakeClock clock;
  std::vector<Clock::duration> tries;
  Retrier(Retrier::kForEver).Run([&] {
    tries.push_back(clock.elapsed());
    if (tries.size() < 100) Down();
  });
  Millis longest = 50ms;
  for (size_t i = 1; i < tries.size(); ++i, longest = std::min(2 * longest, 5000ms)) {
    EXPECT_GE(tries[i] - tries[i - 1], longest / 2) << i;
    EXPECT_LE(tries[i] - tries[i - 1], longest) << i;
  }
}

TEST(Retrier, GivesUpJustWhenItsPatienceEnds) {
  const FakeClock clock;
  Retrier retrier(30s);
  EXPECT_THAT([&] { retrier.Run(Down); }, Fails("down; gave up after 30 s"));
  EXPECT_EQ(clock.elapsed(), 30s);
  EXPECT_FALSE(retrier.outage());
}

TEST(Retrier, DoesNotWaitForAnOperatorWhenItHasAPatience) {
  Retrier retrier(30s);
  EXPECT_THROW(retrier.Run(Denied), NeedsOperator);
  EXPECT_EQ(retrier.retries(), 0);
}

TEST(Retrier, TryingOnceRepeatsOnlyWhatIsThrottled) {
  const FakeClock clock;
  Retrier retrier(Retrier::kForEver);
  EXPECT_FALSE(Retrier::TryOnce([&] { retrier.Run(Down); }));
  int tries = 0;
  const auto throttled_twice = [&] {
    if (++tries < 3) throw Throttled("slow down");
  };
  EXPECT_TRUE(Retrier::TryOnce([&] { retrier.Run(throttled_twice); }));
  EXPECT_EQ(tries, 3);
}

TEST(Retrier, StopsWhenCancelled) {
  const FakeClock clock;
  Retrier retrier(Retrier::kForEver);
  retrier.Cancel();
  EXPECT_THROW(retrier.Run(Down), Interrupted);
  EXPECT_EQ(clock.elapsed(), 0s);
}

}  // namespace
}  // namespace calllog
