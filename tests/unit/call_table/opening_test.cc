// Opening a table whose descriptor HBase does not show.

#include "tests/support/fake_call_table.h"

namespace calllog {
namespace {

using Purpose = CallTable::Purpose;
using Withheld = Schema::Withheld;

// A table as a user without the right CREATE sees it, or anybody while the master is down.
class HiddenTable : public FakeTable {
 public:
  HiddenTable(const FakeTable& table, const Withheld& withheld)
      : FakeTable(table), withheld_(withheld) {}

  bool Exists() override { return FakeTable::Describe().has_value(); }

  std::optional<Schema> Glance() override {
    if (!Exists() || withheld_ == Withheld::kNo) return FakeTable::Describe();
    return Schema{.hides_configuration = true, .withheld = withheld_};
  }

  std::optional<Schema> Describe() override {
    if (withheld_ == Withheld::kUnanswered) throw Error("waited for the master");
    return Glance();
  }

 private:
  const Withheld& withheld_;
};

struct OpeningTest : testing::Test, FakeCallTable {
  std::unique_ptr<CallTable> OpenHidden(Purpose purpose) {
    return std::make_unique<CallTable>(std::make_unique<HiddenTable>(main, withheld),
                                       std::make_unique<HiddenTable>(companion, withheld),
                                       TableSettings{.store = settings.store}, purpose, retrier);
  }

  void CreateWithThreeBuckets() {
    settings.layout.buckets = 3;
    Open();
  }

  Withheld withheld = Withheld::kNo;
};

TEST_F(OpeningTest, AUserWhoIsDeniedTheDescriptorTakesTheLayoutFromTheCompanion) {
  CreateWithThreeBuckets();
  withheld = Withheld::kDenied;
  for (const Purpose purpose : {Purpose::kRead, Purpose::kWrite}) {
    const auto table = OpenHidden(purpose);
    EXPECT_EQ(table->layout().buckets, 3);
    EXPECT_FALSE(table->inherited());
  }
  EXPECT_THAT([&] { OpenHidden(Purpose::kRepair)->BeginTimeView(); }, Fails("the right CREATE"));
}

TEST_F(OpeningTest, OnlyAWriterWaitsForTheMaster) {
  CreateWithThreeBuckets();
  withheld = Withheld::kUnanswered;
  EXPECT_EQ(OpenHidden(Purpose::kRead)->layout().buckets, 3);
  EXPECT_THAT([&] { OpenHidden(Purpose::kWrite); }, Fails("waited for the master"));
}

TEST_F(OpeningTest, AReaderWaitsForTheMasterRatherThanGuessTheLayout) {
  CreateWithoutLayout();
  withheld = Withheld::kUnanswered;
  EXPECT_THAT([&] { OpenHidden(Purpose::kRead); }, Fails("waited for the master"));
}

TEST_F(OpeningTest, ANewLayoutIsNoticedWithoutTheMaster) {
  CreateWithThreeBuckets();
  const auto table = OpenHidden(Purpose::kWrite);
  withheld = Withheld::kUnanswered;
  EXPECT_FALSE(table->LayoutChanged());
  Companion(companion.Open()).SetLayout({{.buckets = 4}}, TimeView::kReady);
  EXPECT_TRUE(table->LayoutChanged());
}

TEST_F(OpeningTest, ACompanionThatWasWrittenNeverCountsAsMissing) {
  struct Vanished : FakeTable {
    bool Exists() override { return false; }
  };
  Companion written(std::make_unique<Vanished>());
  written.table().Create({});
  EXPECT_FALSE(written.state()->exists);
  written.SetLayout({}, TimeView::kReady);
  EXPECT_EQ(written.state()->time_view, TimeView::kReady);
}

}  // namespace
}  // namespace calllog
