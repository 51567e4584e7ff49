#include <random>

#include "rowkey/cells.h"
#include "tests/support/fixtures.h"
#include "tests/support/key_encodings.h"

namespace calllog {
namespace {

using testing::ElementsAre;

std::vector<std::string> CellsOf(const CallView& view, const Layout& layout) {
  CellMaker maker(layout);
  std::vector<std::string> cells;
  for (const auto& [name, value] : maker.CellsOf(view.call, "", RowKindOf(view.side))) {
    cells.push_back(fmt::format("{}={}", name, value));
  }
  return cells;
}

TEST(RowKey, MatchesKeysOfJavaTables) {
  EXPECT_EQ(KeyOf({"19043930474", "17378239621", LocalTime(2017, 11, 18, 12, 25, 51), 888},
                  RowKind::kCaller, 6),
            "05_19043930474_20171118122551_17378239621_1_0888");
  EXPECT_EQ(KeyOf({"19902496992", "15542823911", LocalTime(2017, 3, 12, 15, 48, 40), 1288},
                  RowKind::kCaller, 6),
            "05_19902496992_20170312154840_15542823911_1_1288");
  EXPECT_EQ(KeyOf({"16874904884", "19975534265", LocalTime(2018, 3, 27, 8, 35, 19), 1231},
                  RowKind::kMirror, 6),
            "02_19975534265_20180327083519_16874904884_0_1231");
}

TEST(RowKey, ReadsTheLongTime) {
  RowKey key;
  ASSERT_TRUE(ParseKey("05_19902496992_2018-05-20 05:48:45_15422018558_1_0870", key));
  EXPECT_EQ(key.call, Call("19902496992", "15422018558", LocalTime(2018, 5, 20, 5, 48, 45), 870));
  EXPECT_FALSE(key.Misplaced(6));
  EXPECT_FALSE(key.Canonical(6));
}

TEST(RowKey, SaltsAndEscapesPartiesThatAreNotNumbers) {
  const Call call{"front_desk", "*97%", LocalTime(2020, 2, 10, 9, 0, 0), 123456};
  EXPECT_EQ(KeyOf(call, RowKind::kCaller, 6), "00_front%5Fdesk_20200210090000_*97%25_1_123456");
  EXPECT_EQ(KeyOf(call, RowKind::kMirror, 6), "01_*97%25_20200210090000_front%5Fdesk_0_123456");
}

TEST(RowKey, RefusesWhatIsNotACall) {
  RowKey key;
  for (const char* text : {"", "00|", "5_1_20180101000000_2_1_0001", "05__20180101000000_2_1_0001",
                           "05_1_20180230000000_2_1_0001", "05_1_20180101000000_2_2_0001",
                           "05_1_20180101000000_2_1_-001", "05_1%_20180101000000_2_1_0001",
                           "05_1_20180101000000_2_1_0001_x", "05_1_20180101000000_2_1_"}) {
    EXPECT_FALSE(ParseKey(text, key)) << text;
  }
}

TEST(RowKey, EverySpellingOfARandomViewReadsBack) {
  std::mt19937 random(1);
  const auto party = [&] {
    std::string text(1 + random() % 8, ' ');
    for (char& c : text) c = std::string_view("0123456789_%5F+*a")[random() % 17];
    return text;
  };
  for (int i = 0; i < 3000; ++i) {
    const CallView view{{party(), party(), LocalTime(1990) + static_cast<int64_t>(random()),
                         static_cast<uint32_t>(random() >> random() % 32)},
                        static_cast<Side>(i % 2)};
    const int buckets = 1 + i % kMaxBuckets;
    for (const std::string& text :
         SpellingsOf(view, BucketOf(view.owner(), view.call.time, buckets))) {
      RowKey key;
      ASSERT_TRUE(ParseKey(text, key)) << text;
      ASSERT_EQ(static_cast<CallView>(key), view) << text;
      ASSERT_EQ(key.Canonical(buckets), text == KeyOf(view.call, RowKindOf(view.side), buckets))
          << text;
    }
  }
}

TEST(Cells, AreThoseOfJavaTables) {
  const Call call{"19043930474", "17378239621", LocalTime(2017, 11, 18, 12, 25, 51), 888};
  Layout layout{.zone = Zone("Asia/Shanghai")};
  EXPECT_THAT(CellsOf({call, Side::kCaller}, layout),
              ElementsAre("build_time=2017-11-18 12:25:51", "build_time_ts=1510979151000",
                          "call1=19043930474", "call2=17378239621", "duration=0888", "flag=1"));
  EXPECT_THAT(CellsOf({call, Side::kCallee}, layout),
              ElementsAre("build_time=20171118122551", "build_time_ts=1510979151000",
                          "call1=17378239621", "call2=19043930474", "duration=0888", "flag=0"));
  layout.cells = CellSet::kLean;
  EXPECT_THAT(CellsOf({call, Side::kCallee}, layout), ElementsAre("build_time_ts=1510979151000"));
}

TEST(Zone, SettlesRepeatedAndSkippedHours) {
  const Zone berlin("Europe/Berlin");
  const auto utc = [&](LocalTime time) { return LocalTime() + berlin.ToEpochSeconds(time); };
  EXPECT_EQ(utc(LocalTime(2018, 10, 28, 2, 30)), LocalTime(2018, 10, 28, 0, 30));
  EXPECT_EQ(utc(LocalTime(2018, 3, 25, 2, 30)), LocalTime(2018, 3, 25, 1, 30));
  EXPECT_EQ(utc(LocalTime(2060, 7, 1, 12)), LocalTime(2060, 7, 1, 10));
}

TEST(Zone, TakesOnlyPortableNames) {
  EXPECT_THAT([] { return Zone("Asia/Shangai"); },
              Fails<UsageError>("did you mean Asia/Shanghai?"));
  EXPECT_THAT([] { return Zone("localtime"); }, Fails<UsageError>("not an IANA time zone"));
  EXPECT_THAT([] { return Zone("/etc/localtime"); }, Fails<UsageError>("not an IANA time zone"));
}

TEST(RowKey, ATimeRowBeginsWithItsTime) {
  const Call call{"front_desk", "19975534265", LocalTime(2018, 3, 27, 8, 35, 19), 65};
  const std::string text = KeyOf(call, RowKind::kTime, 6);
  EXPECT_EQ(text, "05_20180327083519_front%5Fdesk_19975534265_0065");
  RowKey key;
  ASSERT_TRUE(ParseKey(text, RowKind::kTime, key));
  EXPECT_EQ(key.call, call);
  EXPECT_FALSE(ParseKey("~state", RowKind::kTime, key));
  EXPECT_FALSE(ParseKey(KeyOf(call, RowKind::kCaller, 6), RowKind::kTime, key));
}

TEST(Cells, ARecordsCellIsNamedByTheSha256OfItsFields) {
  EXPECT_EQ(FieldsColumn(R"({"disposition":"BUSY"})"), "#1d078b319074fd");
}

}  // namespace
}  // namespace calllog
