#include "hbase_client/remote/remote_table.h"

#include <deque>

#include "tests/support/fake_clock.h"
#include "tests/support/fixtures.h"
#include "tests/support/table_fixtures.h"

namespace calllog {
namespace {

using testing::ElementsAre;
using Kind = Failure::Kind;

// A server that fails as it is told to, and notes what it was asked.
struct FakeServer {
  std::optional<Failure> lasting;
  std::deque<Failure> next;
  bool syncs_log = false;
  bool master_down = false;
  size_t most_rows = SIZE_MAX;  // a larger call is refused
  Millis time_per_row{0};
  std::function<void()> during_put;
  int descriptions = 0;
  int dials = 0;
  int puts = 0;
  std::optional<Durability> durability;
  std::vector<size_t> keys_in_calls;
  size_t row_bytes = 0;
};

struct Thrown : std::exception {
  explicit Thrown(const Failure& thrown) : failure(std::make_shared<Failure>(thrown)) {}
  std::shared_ptr<Failure> failure;
};

class FakeConnection : public Connection {
 public:
  explicit FakeConnection(FakeServer& server) : server_(server) {
    ++server_.dials;
    if (server_.lasting) throw Thrown(*server_.lasting);
  }

  void LimitWait(std::optional<Millis> /*limit*/) override {}
  bool Exists() override { return true; }

  Schema Describe() override {
    ++server_.descriptions;
    if (server_.master_down) throw Thrown({Kind::kSilence, "no answer"});
    return {.syncs_log = server_.syncs_log};
  }

  void Create(const Schema& /*schema*/) override {}
  void Configure(const std::string& /*family*/, const Properties& /*configuration*/) override {}
  std::vector<Row> Get(std::span<const std::string> keys) override { return Rows(keys.size()); }
  std::vector<Row> Scan(const ScanRequest& /*request*/, size_t pieces) override {
    return Rows(pieces);
  }

  size_t Put(RowBatch& rows, size_t first, size_t most, Durability durability) override {
    if (server_.during_put) server_.during_put();
    if (server_.lasting) throw Thrown(*server_.lasting);
    if (!server_.next.empty()) {
      const Failure failure = server_.next.front();
      server_.next.pop_front();
      throw Thrown(failure);
    }
    std::vector<std::string> keys;
    FillCall(rows, first, most, keys, [](auto key, auto, std::string& put) { put = key; });
    Admit(keys.size());
    ++server_.puts;
    server_.durability = durability;
    server_.keys_in_calls.push_back(keys.size());
    return keys.size();
  }

  void Delete(std::span<const std::string> keys, Durability durability) override {
    server_.durability = durability;
    server_.keys_in_calls.push_back(keys.size());
  }

 private:
  std::vector<Row> Rows(size_t count) {
    Admit(count);
    server_.keys_in_calls.push_back(count);
    if (count * server_.row_bytes > 100'000'000) throw Thrown({Kind::kHbase, "too large"});
    std::vector<Row> rows(count, {"", {{"f", "", std::string(server_.row_bytes - 5, 'v')}}});
    for (size_t i = 0; i < count; ++i) rows[i].key = fmt::format("{:05}", i);
    return rows;
  }

  void Admit(size_t rows) const {
    if (rows > server_.most_rows) throw Thrown({Kind::kTooMuch, "too much"});
    Clock::Skip(server_.time_per_row * static_cast<int>(rows));
  }

  FakeServer& server_;
};

struct RemoteTableTest : testing::Test {
  Backend MakeBackend() {
    const auto classify = [](const std::exception_ptr& exception) -> Failure {
      try {
        std::rethrow_exception(exception);
      } catch (const Thrown& thrown) {
        return *thrown.failure;
      }
    };
    return {{{"first", [this] { return std::make_unique<FakeConnection>(first); }},
             {"second", [this] { return std::make_unique<FakeConnection>(second); }}},
            classify};
  }

  void Put(int times) {
    while (times-- > 0) PutRows(table, {{"key", {{"f", "q", "v"}}}});
  }

  void PutAtOnce(size_t rows) {
    PutRows(table, std::vector<Row>(rows, {"key", {{"f", "q", "v"}}}));
  }

  FakeClock clock;
  FakeServer first;
  FakeServer second;
  Retrier retrier{Millis(60'000)};
  RemoteTable table{MakeBackend(), /*fsync=*/false, retrier};
  const Failure down{Kind::kBrokenConnection, "refused"};
};

TEST_F(RemoteTableTest, ServersTakeTurnsAndAFailedOneCoolsDown) {
  Put(4);
  EXPECT_EQ(first.puts, 2);
  first.next = {{Kind::kSilence, "no answer"}};
  Put(4);
  EXPECT_EQ(first.puts, 2);
  EXPECT_EQ(second.puts, 6);
  EXPECT_EQ(retrier.retries(), 0);
  clock.Advance(Millis(31'000));
  Put(2);
  EXPECT_EQ(first.puts, 3);
}

TEST_F(RemoteTableTest, AClosedIdleConnectionIsNoFailure) {
  Put(2);
  first.next = {down};
  Put(2);
  EXPECT_EQ(first.dials, 2);
  EXPECT_EQ(first.puts, 2);
}

TEST_F(RemoteTableTest, AFirstConnectionFailsAtOnceAndALaterOneAfterThePatience) {
  first.lasting = second.lasting = down;
  EXPECT_THAT([&] { Put(1); }, Fails<NeedsOperator>("first: refused; second: refused"));
  EXPECT_EQ(clock.elapsed(), Millis(0));
  second.lasting.reset();
  Put(1);
  second.lasting = down;
  EXPECT_THAT([&] { Put(1); }, Fails("gave up after 60 s"));
}

TEST_F(RemoteTableTest, OnlyWhatEveryServerRefusesNeedsAnOperator) {
  Put(2);
  const Failure denied{Kind::kNeedsOperator, "denied"};
  first.lasting = denied;
  second.next = {{Kind::kHbase, "busy"}};
  Put(1);
  EXPECT_EQ(retrier.retries(), 1);
  second.lasting = denied;
  EXPECT_THAT([&] { Put(1); }, Fails<NeedsOperator>("denied"));
}

TEST_F(RemoteTableTest, EachWriteAsksForTheLogAndForAnFsyncIfTheTableOrTheUserDoes) {
  second.lasting = down;
  for (const bool syncs_log : {true, false}) {
    first.syncs_log = syncs_log;
    table.Describe();
    Put(1);
    EXPECT_EQ(first.durability, syncs_log ? Durability::kFsync : Durability::kSync);
  }
  RemoteTable(MakeBackend(), /*fsync=*/true, retrier).Delete(std::vector<std::string>{"key"});
  EXPECT_EQ(first.durability, Durability::kFsync);
}

TEST_F(RemoteTableTest, RefusedCallsShrinkUntilTheyPassAndGrowAgainAMinuteLater) {
  second.lasting = down;
  first.most_rows = 300;
  PutAtOnce(1000);
  EXPECT_THAT(first.keys_in_calls, ElementsAre(250, 250, 250, 250));
  first.most_rows = 3;
  first.row_bytes = 100;
  const Page page = table.Scan({.limit = 1000});
  EXPECT_LE(page.rows.size(), 3);
  EXPECT_FALSE(page.last);

  first = {};
  clock.Advance(Millis(60'000));
  PutAtOnce(5250);
  EXPECT_THAT(first.keys_in_calls, ElementsAre(250, 1000, 4000));
}

TEST_F(RemoteTableTest, SlowAndUnansweredCallsShrinkButNotToNothing) {
  second.lasting = down;
  first.time_per_row = Millis(4);
  PutAtOnce(6000);
  EXPECT_THAT(first.keys_in_calls, ElementsAre(5000, 500, 500));

  first = {.next = std::deque<Failure>(5, {Kind::kSilence, "no answer"})};
  PutAtOnce(128);
  EXPECT_THAT(first.keys_in_calls, ElementsAre(64, 64));
}

TEST_F(RemoteTableTest, ACallIsAnOutageOnceItHasStalled) {
  first.during_put = [&] {
    EXPECT_FALSE(retrier.outage());
    clock.Advance(StallWatch::kStall);
    EXPECT_THAT(retrier.outage().value_or(""), testing::StartsWith("first: no answer for 5 s"));
  };
  Put(1);
  EXPECT_EQ(first.puts, 1);
  EXPECT_FALSE(retrier.outage());
}

TEST_F(RemoteTableTest, AGlanceDoesNotWaitForTheMasterAndSeldomAsksASilentOne) {
  second.lasting = down;
  first.master_down = true;
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(table.Glance().value().withheld, Schema::Withheld::kUnanswered);
  EXPECT_EQ(first.descriptions, 1);
  EXPECT_EQ(retrier.retries(), 0);
  first.master_down = false;
  clock.Advance(Millis(30'000));
  EXPECT_FALSE(table.Glance().value().hides_configuration);
}

TEST_F(RemoteTableTest, TheCreatorOfATableWaitsAMomentForItsRights) {
  const Failure denied{Kind::kNeedsOperator, "denied"};
  table.Create({});
  first.next = second.next = {denied};
  Put(1);
  first.lasting = second.lasting = denied;
  EXPECT_THAT([&] { Put(1); }, Fails<NeedsOperator>("denied"));
  EXPECT_LT(clock.elapsed(), Millis(10'000));
}

TEST_F(RemoteTableTest, WorkIsCutIntoCallsByRowsAndByBytes) {
  second.lasting = down;
  PutRows(table, std::vector<Row>(5001, {"key", {{"f", "q", "v"}}}));
  PutRows(table, std::vector<Row>(3, {"key", {{"f", "q", std::string(400'000, 'v')}}}));
  table.Delete(std::vector<std::string>(1001, "key"));
  EXPECT_THAT(first.keys_in_calls, ElementsAre(5000, 1, 2, 1, 1000, 1));
}

TEST_F(RemoteTableTest, RepliesKeepTheirSizeWhenRowsGrowAndShrink) {
  second.lasting = down;
  for (const size_t bytes : {100, 100, 64 << 10, 64 << 10, 100, 100}) {
    first.row_bytes = bytes;
    EXPECT_FALSE(table.Scan({.limit = 4000}).last);
  }
  EXPECT_THAT(first.keys_in_calls, ElementsAre(500, 4000, 4000, 500, 128, 128, 4000));

  first.keys_in_calls.clear();
  first.row_bytes = 64 << 10;
  EXPECT_EQ(table.Get(std::vector<std::string>(1200, "key")).size(), 1200);
  EXPECT_THAT(first.keys_in_calls, ElementsAre(1000, 128, 72));
}

TEST(Failure, IsClassedByTheTextOfHbasesException) {
  const auto expect = [](std::string_view message, Kind kind, const std::string& reason) {
    const Failure failure = Failure::OfHbaseMessage(message, TableName("ns:calls"));
    EXPECT_EQ(failure.kind, kind) << message;
    EXPECT_EQ(failure.reason, reason);
  };
  expect("ns:calls", Kind::kNeedsOperator, "the table does not exist");
  expect("Failed 3 actions: ns:calls: 3 times", Kind::kNeedsOperator, "the table does not exist");
  expect("Failed 1 action: a.b.AccessDeniedException: no", Kind::kNeedsOperator,
         "HBase denies access");
  expect("Insufficient permissions for user 'ann' (table=ns:calls, action=READ)",
         Kind::kNeedsOperator, "HBase denies ann the right READ on ns:calls");
  expect("Insufficient permissions (user=ann, scope=ns, params=[table=ns:calls],action=CREATE)",
         Kind::kNeedsOperator, "HBase denies ann the right CREATE on ns");
  expect("Failed 9 actions: RpcThrottlingException: 9 times", Kind::kTooMuch,
         "HBase throttles calls for a quota");
  expect("ns:calls is disabled.", Kind::kHbase, "the table is disabled");
  expect("RegionTooBusyException\n\tat a.b", Kind::kHbase, "HBase failed: RegionTooBusyException");
}

}  // namespace
}  // namespace calllog
