#include "tests/support/call_table_fixtures.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using testing::ElementsAre;
using Purpose = CallTable::Purpose;

class FunctionObserver : public Observer {
 public:
  explicit FunctionObserver(std::function<void()> function) : function_(std::move(function)) {}
  void PostPut(Records /*records*/) override { function_(); }

 private:
  std::function<void()> function_;
};

struct CallTableTest : testing::Test {
  void Open(Purpose purpose) { const CallTable table(settings, purpose, retrier); }

  Scratch scratch;
  TableSettings settings = MakeEmbeddedTableSettings(scratch);
  Retrier retrier{Millis(0)};
  const Call call{"1001", "1002", LocalTime(2018, 3, 7, 8, 5), 65};
};

TEST_F(CallTableTest, AFurtherObserverRunsOnceAllRowsAreStored) {
  CallTable table(settings, Purpose::kWrite, retrier);
  std::vector<size_t> cells;
  table.AddObserver(std::make_unique<FunctionObserver>([&] {
    for (const RowKind kind : {RowKind::kCaller, RowKind::kMirror, RowKind::kTime}) {
      cells.push_back(table.Fetch(kind, table.KeysOf({&call, 1}, kind)).at(0).cells.size());
    }
  }));
  WriteCalls(table, {call, call});
  EXPECT_THAT(cells, ElementsAre(6, 6, 1));
}

TEST_F(CallTableTest, AnObserversFailureFailsThePut) {
  CallTable table(settings, Purpose::kWrite, retrier);
  table.AddObserver(std::make_unique<FunctionObserver>([] { throw Error("no"); }));
  EXPECT_THAT([&] { WriteCalls(table, {call}); }, Fails("no"));
}

TEST_F(CallTableTest, ANewTableDoesNotTakeOverTheCallsOfAnOldCompanion) {
  WriteCalls(*std::make_unique<CallTable>(settings, Purpose::kWrite, retrier), {call});
  std::filesystem::remove_all(scratch / "store/ns_ct/calllog");
  EXPECT_THAT([&] { Open(Purpose::kWrite); }, Fails("ns_ct:calllog.companion still holds calls"));
}

TEST_F(CallTableTest, ALostCompanionIsNotTakenForAnEmptyTimeView) {
  WriteCalls(*std::make_unique<CallTable>(settings, Purpose::kWrite, retrier), {call});
  std::filesystem::remove_all(scratch / "store/ns_ct/calllog.companion");
  for (const Purpose purpose : {Purpose::kRead, Purpose::kWrite, Purpose::kRead}) {
    EXPECT_EQ(CallTable(settings, purpose, retrier).time_view(), TimeView::kOff);
  }
}

TEST_F(CallTableTest, KeepsItsLayoutAndRefusesAnother) {
  settings.layout = {10, Zone("Asia/Shanghai"), CellSet::kLean, "CN"};
  Open(Purpose::kWrite);
  settings.layout = {};
  const Layout layout = CallTable(settings, Purpose::kRead, retrier).layout();
  EXPECT_EQ(layout.buckets, 10);
  EXPECT_EQ(layout.zone.name(), "Asia/Shanghai");
  EXPECT_EQ(layout.cells, CellSet::kLean);
  EXPECT_EQ(layout.country, "CN");
  for (const StatedLayout& wrong : std::vector<StatedLayout>{{.buckets = 6},
                                                             {.zone = Zone()},
                                                             {.cells = CellSet::kClassic},
                                                             {.country = ""},
                                                             {.time_view = false}}) {
    settings.layout = wrong;
    EXPECT_THAT([&] { Open(Purpose::kWrite); }, Fails<UsageError>("contradicts"));
  }
}

TEST_F(CallTableTest, OnlyWritingCreates) {
  for (const Purpose purpose :
       {Purpose::kRead, Purpose::kCheck, Purpose::kDelete, Purpose::kRepair}) {
    EXPECT_THAT([&] { Open(purpose); }, Fails("there is no table"));
  }
  EXPECT_FALSE(std::filesystem::exists(settings.store.location));
}

TEST_F(CallTableTest, AnEmbeddedTableHasOneWriterAndAnyReaders) {
  CallTable writer(settings, Purpose::kWrite, retrier);
  EXPECT_THAT([&] { Open(Purpose::kWrite); }, Fails(fmt::format("stop process {} ", getpid())));
  CallTable reader(settings, Purpose::kRead, retrier);
  WriteCalls(writer, {call});
  EXPECT_TRUE(reader.MayHaveOtherWriters());
  reader.Refresh();
  EXPECT_EQ(AllRows(reader).size(), 2);
}

TEST_F(CallTableTest, AMistypedUrlIsNoFolder) {
  for (const char* location :
       {"localhost:9090", "hbase:/host:9090", "http://host:9090", "hbase://host:0"}) {
    settings.store.location = location;
    EXPECT_THROW(Open(Purpose::kWrite), UsageError) << location;
  }
}

}  // namespace
}  // namespace calllog
