// Plants faults, to show that a sanitized build reports them, with a status of its own.

#include <gtest/gtest.h>
#include <librdkafka/rdkafka.h>

#include <atomic>
#include <cstdlib>
#include <limits>
#include <memory>
#include <thread>

namespace calllog {
namespace {

struct SanitizerDeathTest : testing::Test {
  SanitizerDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  const testing::ExitedWithCode reported{66};
};

#ifdef __SANITIZE_ADDRESS__

TEST_F(SanitizerDeathTest, AUseAfterFree) {
  auto owner = std::make_unique<int>();
  const int* freed = owner.get();
  owner.reset();
  EXPECT_EXIT(std::exit(*freed), reported, "heap-use-after-free");
}

TEST_F(SanitizerDeathTest, AnOverflow) {
  int most = std::numeric_limits<int>::max();
  EXPECT_EXIT(std::exit(++most), reported, "signed integer overflow");
}

#endif

#ifdef __SANITIZE_THREAD__

void RaceInALogCallback() {
  static int64_t unguarded = 0;
  std::atomic<bool> written = false;
  const std::jthread other([&] {
    ++unguarded;
    written.store(true, std::memory_order_relaxed);
  });
  while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();

  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set(conf, "debug", "generic", nullptr, 0);
  rd_kafka_conf_set_log_cb(conf, [](auto...) { ++unguarded; });
  rd_kafka_destroy(rd_kafka_new(RD_KAFKA_PRODUCER, conf, nullptr, 0));
}

TEST_F(SanitizerDeathTest, ARaceInOurCodeThatLibrdkafkaCalls) {
  EXPECT_EXIT(RaceInALogCallback(), reported, "data race");
}

#endif

}  // namespace
}  // namespace calllog
