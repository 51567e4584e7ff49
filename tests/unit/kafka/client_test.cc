#include "kafka/built_in_broker.h"
#include "kafka/consumer.h"
#include "kafka/producer.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

TEST(Kafka, RecordHeadersArriveWithTheirRecordAlone) {
  const kafka::BuiltInBroker broker("calls", 1);
  const std::vector<kafka::Header> headers = {{"a", "first"}, {"b", {"\0\xFF", 2}}, {"a", "last"}};
  kafka::Producer(broker.settings())
      .Send("calls", std::vector<kafka::Content>{{"one", headers}, {"two"}});
  kafka::Consumer consumer(broker.settings(), "calls", "group");
  consumer.Assign({{kafka::Partition(0), kafka::kBeginning}});
  const kafka::Message* message = nullptr;
  const auto polled = [&] { return (message = consumer.Poll(Millis(100))) != nullptr; };
  ASSERT_TRUE(Eventually(polled));
  EXPECT_EQ(message->content.value, "one");
  EXPECT_EQ(message->content.HeaderValue("a"), "last");
  EXPECT_EQ(message->content.HeaderValue("b"), headers[1].value);
  ASSERT_TRUE(Eventually(polled));
  EXPECT_EQ(message->offset, 1);
  EXPECT_THAT(message->content.headers, testing::IsEmpty());
  ASSERT_TRUE(Eventually(polled));
  EXPECT_TRUE(message->partition_end);
}

TEST(Kafka, AnInvalidTopicNameIsRefusedAtOnce) {
  for (const std::string& name :
       std::vector<std::string>{"a,b", "", "..", "a b", "^a.*", "é", std::string(250, 'a')}) {
    EXPECT_THAT([&] { kafka::Consumer({.brokers = ""}, name, "group"); },
                Fails<UsageError>("not the name of a topic"));
  }
  kafka::CheckTopicName("Calls_2.dead-letters");
}

}  // namespace
}  // namespace calllog
