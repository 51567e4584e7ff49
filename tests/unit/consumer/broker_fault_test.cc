// Answers that a real broker cannot be made to give at will.

#include <future>

#include "base/file.h"
#include "consumer/group_member.h"
#include "generator/generator.h"
#include "kafka/built_in_broker.h"
#include "kafka/library.h"
#include "tests/support/call_table_fixtures.h"
#include "tests/support/fixtures.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

constexpr int16_t kProduceRequest = 0;
constexpr int16_t kFetchRequest = 1;
constexpr int16_t kOffsetCommitRequest = 8;
constexpr int16_t kOffsetFetchRequest = 9;
constexpr int kProducedCallCount = 100;

kafka::Settings WithQuickRebalances(kafka::Settings settings) {
  settings.properties = {{"session.timeout.ms", "3000"}, {"heartbeat.interval.ms", "300"}};
  return settings;
}

struct BrokerFaultTest : testing::Test {
  BrokerFaultTest() {
    Generator generator({});
    std::vector<std::string> records(kProducedCallCount);
    for (std::string& record : records) record = LineOf(generator.Next());
    kafka::Producer(broker.settings())
        .Send("calls", std::vector<kafka::Content>(records.begin(), records.end()));
  }

  ~BrokerFaultTest() override { stop.Request(); }

  void FailCommits(rd_kafka_resp_err_t error, size_t times) const {
    const std::vector<rd_kafka_resp_err_t> errors(times, error);
    rd_kafka_mock_push_request_errors_array(broker.cluster(), kOffsetCommitRequest, times,
                                            errors.data());
  }

  void Start(bool exit_at_end) {
    member.emplace(
        GroupMember::Parts{consumer, reader, pipeline, rejections, retrier, metrics, health, stop},
        0, exit_at_end);
    running = std::async(std::launch::async, [this] { member->Run(); });
  }

  kafka::Offset Committed() const {
    kafka::Consumer observer(broker.settings(), "calls", "group");
    return observer.Committed(observer.Partitions()).offsets.begin()->second;
  }

  Scratch scratch;
  kafka::BuiltInBroker broker{"calls", 1};
  kafka::Consumer consumer{WithQuickRebalances(broker.settings()), "calls", "group"};
  Retrier retrier{Retrier::kForEver};
  Metrics metrics;
  Health health{retrier};
  Stop stop;
  CallTable table{MakeEmbeddedTableSettings(scratch), CallTable::Purpose::kWrite, retrier};
  RecordReader reader{{}, Layout(), false};
  std::unique_ptr<DeadLetterSink> letters = MakeDeadLetterFile(scratch / "letters");
  // A hundred records never fill it, so they are written only by a drain.
  Pipeline pipeline{
      {.batch_size = 1000, .linger = std::chrono::hours(1)}, table, *letters, retrier, metrics};
  RejectionWatch rejections{pipeline, health};
  std::optional<GroupMember> member;
  std::future<void> running;
};

TEST_F(BrokerFaultTest, FailingCommitsShowInHealthAndMetricsUntilTheyPass) {
  FailCommits(RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED, 1000);
  Start(/*exit_at_end=*/true);
  ASSERT_TRUE(Eventually([&] { return metrics.commit_failures.Value() >= 2; }));
  EXPECT_THAT(health.Problems(), testing::HasSubstr("offsets cannot be committed"));
  rd_kafka_mock_clear_request_errors(broker.cluster(), kOffsetCommitRequest);
  running.get();
  EXPECT_EQ(health.Problems(), "");
  EXPECT_EQ(Committed(), kProducedCallCount);
}

TEST_F(BrokerFaultTest, ACommitWhoseCheckFailsIsMadeAgain) {
  const auto only = kafka::Partition(0);
  kafka::Consumer earlier(broker.settings(), "calls", "group");
  earlier.StartCommit({{{only, 1}}, {{only, ""}}});
  ASSERT_TRUE(earlier.NextCommitResult(Millis(30'000)));
  Start(/*exit_at_end=*/false);
  ASSERT_TRUE(Eventually([&] { return pipeline.added() == kProducedCallCount - 1; }));
  rd_kafka_mock_push_request_errors(broker.cluster(), kOffsetFetchRequest, 1,
                                    RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED);
  stop.Request();
  running.get();
  EXPECT_EQ(metrics.commit_failures.Value(), 1);
  EXPECT_EQ(Committed(), kProducedCallCount);
}

TEST_F(BrokerFaultTest, ARefusalToBeReadIsLogged) {
  rd_kafka_mock_push_request_errors(broker.cluster(), kFetchRequest, 1,
                                    RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  testing::internal::CaptureStderr();
  Start(/*exit_at_end=*/true);
  running.get();
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("authorization failed"));
  EXPECT_EQ(Committed(), kProducedCallCount);
}

TEST_F(BrokerFaultTest, AnIllegalGenerationCostsOnlyARedelivery) {
  FailCommits(RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION, 1);
  Start(/*exit_at_end=*/true);
  running.get();
  EXPECT_EQ(Committed(), kProducedCallCount);
  EXPECT_EQ(AllRows(table).size(), 2 * kProducedCallCount);
}

TEST_F(BrokerFaultTest, AnUnknownMemberOnTheLastCommitIsAnOrderlyFailure) {
  Start(/*exit_at_end=*/false);
  ASSERT_TRUE(Eventually([&] { return pipeline.added() == kProducedCallCount; }));
  FailCommits(RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID, 1000);
  stop.Request();
  EXPECT_THAT([&] { running.get(); }, Fails("will be read again"));
  EXPECT_LT(Committed(), 0);
  EXPECT_EQ(AllRows(table).size(), 2 * kProducedCallCount);
}

TEST_F(BrokerFaultTest, OnlyTheLetterThatKafkaRefusesGoesToTheSpareFile) {
  rd_kafka_mock_push_request_errors(broker.cluster(), kProduceRequest, 2,
                                    RD_KAFKA_RESP_ERR_NO_ERROR,
                                    RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE);
  const std::string large(100'000, 'x');
  MakeDeadLetterTopic(broker.settings(), "calls", scratch / "spare")
      ->Keep(std::vector<std::string>{"a", "b", large, "c"});
  EXPECT_TRUE(ReadFile(scratch / "spare") == large + '\n');
  EXPECT_EQ(consumer.OffsetsAt(kafka::kEnd, consumer.Partitions()).begin()->second,
            kProducedCallCount + 3);
}

TEST_F(BrokerFaultTest, ALetterWithNoPlaceGivesBothReasons) {
  // A real broker lists no partitions of a forbidden topic, and librdkafka 2.8 crashes on any.
  rd_kafka_mock_topic_create(broker.cluster(), "letters", /*partition_cnt=*/0, 1);
  rd_kafka_mock_topic_set_error(broker.cluster(), "letters",
                                RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  const auto sink = MakeDeadLetterTopic(broker.settings(), "letters", scratch / "missing/spare");
  for (const char* reason : {"authorization failed", "No such file"}) {
    EXPECT_THAT([&] { sink->Check(); }, Fails<NeedsOperator>(reason));
    EXPECT_THAT([&] { sink->Keep(std::vector<std::string>{"a"}); }, Fails<NeedsOperator>(reason));
  }
}

}  // namespace
}  // namespace calllog
