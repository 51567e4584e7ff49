#include "follower/follower.h"

#include <random>
#include <set>

#include "base/checksum.h"
#include "tests/support/fake_clock.h"
#include "tests/support/gzip.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAreArray;

constexpr const char* kHalf = "101,102,2018-03-07 08:10:00,12";

struct FollowerTest : testing::Test, Destination {
  FollowerTest() {
    fs::create_directory(At(""));
    log::Configure(log::Format::kPlain, log::Level::kError);
  }
  ~FollowerTest() override { log::Configure(log::Format::kPlain, log::Level::kInfo); }

  void Take(const std::string& /*file*/, std::span<const RawRecord> records) override {
    for (const RawRecord& record : records) {
      if (record.text == "refuse") throw UnreadableFile("refused by the test");
      taken.emplace_back(record.text);
      labels.push_back(fmt::format("{}: {}", record.line, record.header));
    }
  }

  void Flush() override {
    if (outage) throw Interrupted();
  }

  std::string At(const std::string& name) const { return scratch / ("in/" + name); }

  void Append(const std::string& name, const std::string& text) const {
    File(At(name), O_WRONLY | O_CREAT | O_APPEND).Write(text);
  }

  std::string Lines(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
      text += written.emplace_back(fmt::format("101,102,2018-03-07 08:10:00,{}", written.size())) +
              '\n';
    }
    return text;
  }

  void Add(const std::string& name, int count = 50) { Append(name, Lines(count)); }
  void Move(const std::string& from, const std::string& to) const { fs::rename(At(from), At(to)); }

  void Pack(const std::string& name) const {
    Append(name + ".gz", Gzip(ReadFile(At(name))));
    fs::last_write_time(At(name + ".gz"), fs::last_write_time(At(name)));
    fs::remove(At(name));
  }

  // As after kill -9: nothing more is saved.
  void Start(const std::string& argument, bool follow = true) {
    follower.reset();
    state.emplace(scratch / "state");
    scanning.follow = follow;
    follower.emplace(std::vector{At(argument)}, Paths(), scanning, *state, state->OfTopic("calls"));
  }

  // Reads all that there is, with `pause` between rounds.
  void Pass(Millis pause = 1min) {
    for (int idle = 0; idle < 4; idle = follower->Step(*this) ? 0 : idle + 1) clock.Advance(pause);
  }

  FileFindings Once(const std::string& argument) {
    Start(argument, /*follow=*/false);
    follower->Run(*this);
    return follower->findings();
  }

  static size_t OpenFiles() {
    return static_cast<size_t>(std::distance(fs::directory_iterator("/proc/self/fd"), {}));
  }

  FakeClock clock;
  Scratch scratch;
  Stop stop;
  Parser parser{{}, Layout()};
  Scanning scanning{.parser = parser, .follow = true, .stop = stop};
  std::optional<FollowState> state;
  std::optional<Follower> follower;
  bool outage = false;
  std::vector<std::string> written;
  std::vector<std::string> taken;
  std::vector<std::string> labels;
};

// A log is followed alike by its name, by a pattern that its rotated files leave, and by its
// folder.
struct RotationTest : FollowerTest, testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(By, RotationTest, testing::Values("calls.csv", "*.csv", ""));

TEST_P(RotationTest, ARenamedFileIsReadWhileItsWriterGoesOn) {
  Start(GetParam());
  Add("calls.csv");
  Pass();
  Move("calls.csv", "calls.csv.1");
  Add("calls.csv");
  Pass();
  Add("calls.csv.1");
  Pass();
  EXPECT_EQ(taken, written);
}

TEST_P(RotationTest, ACopyGoesOnWhereItsTruncatedOriginalWasLeft) {
  Add("calls.csv");
  Start(GetParam());
  Pass();
  Add("calls.csv");
  fs::copy(At("calls.csv"), At("calls.csv.1"));
  fs::resize_file(At("calls.csv"), 0);
  Add("calls.csv", 300);  // longer than before, so that its size gives nothing away
  Pass();
  EXPECT_THAT(taken, UnorderedElementsAreArray(written));
  EXPECT_EQ(follower->findings().gaps, 0);
}

TEST_P(RotationTest, RotationsAndPackingBetweenRunsLoseAndRepeatNothing) {
  Add("calls.csv");
  Once(GetParam());
  Add("calls.csv");
  Move("calls.csv", "calls.csv.2");
  Pack("calls.csv.2");
  Add("calls.csv.1");
  Add("calls.csv");
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(Once(GetParam()).gaps, 0);
    EXPECT_THAT(taken, UnorderedElementsAreArray(written));
  }
}

TEST_P(RotationTest, ALineThatItsWriterNeverEndedIsMarkedAfterARotation) {
  Add("calls.csv", 1);
  Start(GetParam());
  {
    const File writer(At("calls.csv"), O_WRONLY | O_APPEND);
    writer.Write(kHalf);
    Pass();
  }
  Pass();
  EXPECT_EQ(taken, written);
  Move("calls.csv", "calls.csv.1");
  Add("calls.csv", 1);
  fs::last_write_time(At("calls.csv"), fs::last_write_time(At("calls.csv.1")) + 1s);
  Start(GetParam());
  Pass();
  written.push_back(std::string(kCutOffMark) + kHalf);
  Once(GetParam());
  EXPECT_THAT(taken, UnorderedElementsAreArray(written));
}

TEST_P(RotationTest, HalfALineIsHeldBackUntilItsWriterEndsIt) {
  const File writer(At("calls.csv"), O_WRONLY | O_CREAT);
  writer.Write(kHalf);
  EXPECT_EQ(Once(GetParam()).held_back, 1);
  writer.Write("34\n");
  EXPECT_EQ(Once(GetParam()).held_back, 0);
  EXPECT_THAT(taken, ElementsAre(kHalf + std::string("34")));
}

TEST_P(RotationTest, AFinishedFileNeedsNoLastLineEnd) {
  Append("calls.csv", kHalf);
  Once(GetParam());
  Once(GetParam());
  EXPECT_THAT(taken, ElementsAre(kHalf));
}

TEST_P(RotationTest, ThePositionStaysBeforeWhatIsNotDurable) {
  Add("calls.csv");
  Start(GetParam());
  outage = true;
  follower->Run(*this);
  outage = false;
  taken.clear();
  Move("calls.csv", "any name");
  Add("calls.csv");
  Once(GetParam());
  EXPECT_THAT(taken, UnorderedElementsAreArray(written));
}

TEST_P(RotationTest, AFileThatVanishesUnreadIsAGap) {
  Add("calls.csv");
  Start(GetParam());
  follower.reset();
  fs::remove(At("calls.csv"));
  Append("calls.csv", "");
  EXPECT_EQ(Once(GetParam()).gaps, 1);
  EXPECT_EQ(Once(GetParam()).gaps, 0);
}

TEST_P(RotationTest, AnyHistoryOfWritesRotationsAndKillsGivesEachLine) {
  std::mt19937 random(1);
  Start(GetParam());
  std::string unwritten;
  for (int step = 0, rotations = 0; step < 400; ++step) {
    const auto choice = random() % 10;
    unwritten += Lines(static_cast<int>(random() % 20));
    const size_t size = choice < 2 ? unwritten.size() : random() % (unwritten.size() + 1);
    Append("calls.csv", unwritten.substr(0, size));
    unwritten.erase(0, size);
    if (choice < 2) {
      const std::string rotated = fmt::format("calls.csv.{}", ++rotations);
      Move("calls.csv", rotated);
      if (choice == 0) Pack(rotated);
    }
    if (random() % 8 == 0) Start(GetParam());
    if (random() % 2 == 0) follower->Step(*this);
    if (choice < 2) Pass(100ms);
  }
  Append("calls.csv", unwritten);
  Pass();
  EXPECT_EQ(std::set(taken.begin(), taken.end()), std::set(written.begin(), written.end()));
}

TEST_F(FollowerTest, AFileGivesTheSameWhereverItIsLeftAndTakenUpAgain) {
  const std::string text =
      "\uFEFFCalls of March\r\n\r\nsrc,dst,start,secs,\"a\r\nnote\"\r\n"
      "1,2,2018-03-07 08:10,5,\"two\r\nlines\"\r\n1,2,2018-03-07 08:11,5,\"stray\r\n"
      "1,2,2018-03-07 08:12,5,\r\nbad\r\ndst,src,start,secs\r\n2,1,2018-03-07 08:13,5\r\n";
  for (const char c : text) {
    Append("calls.csv", {c});
    Start("calls.csv");
    follower->Step(*this);
    Start("calls.csv");
  }
  Pass();  // the stray quote waits for a pause
  const auto bytewise = std::pair(std::exchange(taken, {}), std::exchange(labels, {}));
  Append("whole.csv", text);
  Once("whole.csv");
  EXPECT_THAT(taken, SizeIs(5));
  EXPECT_EQ(labels.back(), "11: dst,src,start,secs");
  EXPECT_EQ(std::set(bytewise.first.begin(), bytewise.first.end()),
            std::set(taken.begin(), taken.end()));
  EXPECT_EQ(std::set(bytewise.second.begin(), bytewise.second.end()),
            std::set(labels.begin(), labels.end()));
}

TEST_F(FollowerTest, AStateOfVersion1GoesOnUnderTheFilesHeader) {
  const std::string sent = "callee,caller,time,duration\n" + std::string(kHalf) + '\n';
  Append("calls.csv", sent);
  scratch.Write(
      "state",
      fmt::format(R"({{"version": 1, "topics": {{"calls": {{"{0}": {{"since": 1, "files": [{{
      "inode": {1}, "modified": 1, "offset": {2}, "lines": 2, "unended": 0, "head_size": {2},
      "head_crc": {3}, "tail_crc": {3}, "past_header": true, "finished": false}}]}}}}}}}})",
                  At("calls.csv"), File::Examine(At("calls.csv"))->inode, sent.size(),
                  Crc32(sent)));
  Add("calls.csv", 1);
  Once("calls.csv");
  EXPECT_EQ(taken, written);
  EXPECT_THAT(labels, ElementsAre("3: callee,caller,time,duration"));
}

TEST_F(FollowerTest, ALargeGzipFileIsTakenUpInItsMiddle) {
  Append("calls.csv.gz", Gzip(Lines(120'000)));
  Start("calls.csv.gz");
  follower->Step(*this);
  ASSERT_LT(taken.size(), written.size());
  Once("calls.csv.gz");
  Once("calls.csv.gz");
  EXPECT_TRUE(taken == written);
}

TEST_F(FollowerTest, FilesArriveWithOldTimesAndUnderTemporaryNames) {
  Add("first.csv");
  Once("");
  for (const char* name : {".second.csv.x1Yz", "third.csv.part"}) {
    Add(name);
    fs::last_write_time(At(name), fs::last_write_time(At(name)) - 1000h);
  }
  Once("");
  EXPECT_THAT(taken, SizeIs(50));
  Move(".second.csv.x1Yz", "a.csv");
  Start("");
  Pass();
  Move("third.csv.part", "b.csv");
  Pass();
  EXPECT_EQ(taken, written);
}

TEST_F(FollowerTest, AFolderThatIsMovedInIsRead) {
  for (const char* folder : {".monday", "tuesday"}) {
    fs::create_directory(At(folder));
    Add(folder + std::string("/calls.csv"));
  }
  Once("*/*.csv");
  Move(".monday", "monday");
  Once("*/*.csv");
  EXPECT_THAT(taken, UnorderedElementsAreArray(written));
}

TEST_F(FollowerTest, GzipWaitsForItsWriter) {
  const std::string packed = Gzip(Lines(50));
  Start("");
  {
    const File writer(At("calls.csv.gz"), O_WRONLY | O_CREAT);
    Pass();
    writer.Write(packed.substr(0, 40));
    Pass();
    writer.Write(packed.substr(40));
  }
  Pass();
  EXPECT_EQ(taken, written);
  EXPECT_EQ(follower->findings().unreadable, 0);
}

TEST_F(FollowerTest, ARefusedFileBlocksNoOtherAndIsTriedInTheNextRun) {
  Append("a.csv", "refuse\n");
  Add("b.csv");
  for (int run = 0; run < 2; ++run) EXPECT_EQ(Once("").unreadable, 1);
  EXPECT_EQ(taken, written);
  Start("a.csv");
  EXPECT_THAT([&] { Pass(); }, Fails("refused by the test"));
}

TEST_F(FollowerTest, ManyFilesLeaveASmallStateAndFewOpen) {
  for (int i = 0; i < 3000; ++i) Add(fmt::format("{:04}.csv", i), 1);
  const size_t open_before = OpenFiles();
  Start("");
  Pass();
  EXPECT_LT(OpenFiles(), open_before + 20);
  EXPECT_LT(fs::file_size(scratch / "state"), 150'000);
  EXPECT_TRUE(taken == written);
  taken.clear();
  Once("");
  EXPECT_THAT(taken, IsEmpty());
  Add("0000.csv", 1);
  Once("");
  EXPECT_THAT(taken, ElementsAre(written.front(), written.back()));
}

}  // namespace
}  // namespace calllog
