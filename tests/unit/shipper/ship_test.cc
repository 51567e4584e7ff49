#include "shipper/ship.h"

#include "kafka/built_in_broker.h"
#include "kafka/library.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

constexpr int16_t kProduceRequest = 0;

struct ShipTest : testing::Test {
  Scratch directory;
  kafka::BuiltInBroker broker{"calllog", 1};
  Stop stop;
  ShipSettings settings{.files = {directory.Write("calls.csv", "101,102,2018-03-07 08:10:00,5\n")},
                        .kafka = broker.settings(),
                        .state = directory / "state.json"};
};

TEST_F(ShipTest, SecondRunSendsOnlyAppendedLines) {
  EXPECT_EQ(Ship(settings, stop).records, 1);
  File(settings.files[0], O_WRONLY | O_APPEND)
      .Write("101,102,2018-03-07 08:11:00,5\n101,102,2018-03-07 08:12:00,5\n");
  EXPECT_EQ(Ship(settings, stop).records, 2);
}

TEST_F(ShipTest, PositionDoesNotAdvancePastUnacknowledgedRecords) {
  rd_kafka_mock_push_request_errors(broker.cluster(), kProduceRequest, 1,
                                    RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED);
  EXPECT_THAT([&] { Ship(settings, stop); }, Fails("authorization failed"));
  EXPECT_EQ(Ship(settings, stop).records, 1);
}

}  // namespace
}  // namespace calllog
