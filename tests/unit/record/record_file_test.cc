#include "record/record_file.h"

#include "tests/support/gzip.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kFirst = "101,102,2018-03-07 08:05:00,0065";
constexpr const char* kSecond = "103,104,2018-03-08 09:00:00,0001";

struct Contents : Collector {
  explicit Contents(const std::string& bytes, const InputSettings& settings = {}) {
    const Scratch scratch;
    const Stop stop;
    FileParser parser(settings, Layout(), /*dead_letters=*/false);
    RecordFile file(File(scratch.Write("calls", bytes), O_RDONLY), parser, stop);
    while (file.Read(3, *this)) {
    }
    diagnosis = parser.Diagnosis().value_or("");
  }

  std::string diagnosis;
};

auto AtLine(int line) {
  return Field(&DeadLetter::origin, testing::EndsWith(fmt::format("calls:{}", line)));
}

TEST(RecordFile, ReadsFilesAsPeopleSaveThem) {
  for (const std::string& bytes : {
           kFirst + "\n"s + kSecond,
           "\n\r\n"s + kFirst + "\r\n ,,, \r\n" + kSecond + "\r\n\r\n",
           kFirst + "\r"s + kSecond + "\r",
           std::string(600'000, '\0') + kFirst + "\n\0\0\0"s + kSecond,
           Gzip(kFirst + "\n10"s) + Gzip(kSecond + 2),
           "\uFEFFsep=;\nCalls of March 2018;;\n2018-04-01\n;;;\nTIME;Callee;Note;caller;Duration\n"
           "2018/3/7 8:05;102;\"two\n\nlines; more\";101;65\n2018/3/8 9:00;104;;103;1\n"s,
           "caller,callee,time,duration\n"s + kFirst +
               "\nduration,date,time,callee,caller\n1,2018-03-08,09:00,104,103",
       }) {
    const Contents contents(bytes);
    EXPECT_THAT(contents.calls, ElementsAre(kFirst, kSecond)) << bytes;
    EXPECT_THAT(contents.letters, IsEmpty()) << bytes;
  }
}

TEST(RecordFile, LinesMayStraddleBlocks) {
  std::string bytes;
  for (int i = 0; i < 20'000; ++i) bytes += kFirst + "\r\n"s;
  for (size_t shift = 0; shift < 34; shift += 3) {
    const Contents contents(std::string(shift, ' ') + bytes + "bad");
    ASSERT_EQ(contents.calls.size(), 20'000);
    ASSERT_THAT(contents.letters, ElementsAre(AtLine(20'001)));
  }
}

TEST(RecordFile, DecodesWideEncodings) {
  std::string bytes = "\xFF\xFE";
  for (const char c : kFirst + "\r\n"s + kSecond) bytes += std::string{c, '\0'};
  EXPECT_THAT(Contents(bytes, {.encoding = "UTF-16"}).calls, ElementsAre(kFirst, kSecond));
  EXPECT_THAT([&] { return Contents(bytes); }, Fails("--encoding UTF-16"));
  EXPECT_THAT([&] { return Contents(bytes + 'x', {.encoding = "UTF-16"}); },
              Fails("calls:2: the bytes"));
}

TEST(RecordFile, DeadLettersHoldTheHeader) {
  const Contents contents("callee,caller,note,time,duration\n102,101,,2018-03-07 08:05,-1\n");
  ASSERT_THAT(contents.letters, ElementsAre(AtLine(2)));
  EXPECT_EQ(contents.letters[0].settings.header, "callee,caller,note,time,duration");
}

TEST(RecordFile, NoRecordPassesForATitle) {
  const Contents contents("101,102,2018-02-30 08:05:00,1\n101,102\ncaller,callee,time,duration\n"s +
                          kFirst);
  EXPECT_THAT(contents.letters, ElementsAre(AtLine(1), AtLine(2)));
}

TEST(RecordFile, StrayQuotesSwallowNoCall) {
  const Contents contents("caller,callee,time,duration,note\n"s + kFirst + ",\"open\n" + kSecond +
                          ",\n" + kFirst + ",shut\"");
  EXPECT_THAT(contents.calls, ElementsAre(kSecond, kFirst));
  EXPECT_THAT(contents.letters, ElementsAre(AtLine(2)));
}

TEST(RecordFile, RefusesToGuessWhoCalled) {
  const std::string bytes = "to,from,when,length\n"s + kFirst;
  EXPECT_THAT([&] { return Contents(bytes); }, Fails("calls:1: this header"));
  const Contents told(bytes, {.columns = "callee,caller,time,duration"});
  EXPECT_THAT(told.calls, ElementsAre("102,101,2018-03-07 08:05:00,0065"));
  EXPECT_THAT(told.letters, IsEmpty());
  EXPECT_THAT(
      [] {
        return Contents("callee,caller,time,duration\n"s + kFirst,
                        {.columns = "caller,callee,time,duration"});
      },
      Fails("the header says"));
}

TEST(RecordFile, EachHeaderRulesTheLinesBelowIt) {
  const std::string first = "a,b,start,secs\n"s + kFirst + '\n';
  const std::string swapped = "b,a,start,secs\n104,103,2018-03-08 09:00:00,1\n";
  const Contents by_name(first + first + swapped,
                         {.columns = "caller=a,callee=b,time=start,duration=secs"});
  EXPECT_THAT(by_name.calls, ElementsAre(kFirst, kFirst, kSecond));
  EXPECT_THAT(by_name.letters, IsEmpty());

  const InputSettings by_position{.columns = "caller,callee,time,duration"};
  EXPECT_THAT(Contents(first + first, by_position).letters, IsEmpty());
  EXPECT_THAT([&] { return Contents("dst,src,start,secs\n"s + kFirst, by_position); },
              Fails("calls:1: "));
  EXPECT_THAT([&] { return Contents(first + swapped, by_position); }, Fails("calls:3: "));
}

TEST(RecordFile, WordsAmongTheCallsAreNoHeader) {
  const Contents contents(kFirst + "\nerror, disk full, retrying, later\n"s + kSecond);
  EXPECT_THAT(contents.calls, ElementsAre(kFirst, kSecond));
  EXPECT_THAT(contents.letters, ElementsAre(AtLine(2)));
}

TEST(RecordFile, HalfALineWaitsForItsWriter) {
  const Scratch scratch;
  const Stop stop;
  const File writer(scratch / "calls", O_WRONLY | O_CREAT);
  Collector sink;
  for (const std::string& piece : {kSecond + "\n101,102,2018-03-07 08:05:00,6"s, "5\n"s}) {
    writer.Write(piece);
    FileParser parser({}, Layout(), /*dead_letters=*/false);
    RecordFile file(File(scratch / "calls", O_RDONLY), parser, stop);
    EXPECT_FALSE(file.Read(100, sink));
    EXPECT_EQ(file.held_back(), !piece.ends_with('\n'));
  }
  EXPECT_THAT(sink.calls, ElementsAre(kSecond, kSecond, kFirst));
}

TEST(RecordFile, NoPieceOfALongLinePassesForACall) {
  const Contents contents(std::string(size_t{1} << 20, 'x') + kFirst + '\n' + kSecond);
  EXPECT_THAT(contents.calls, ElementsAre(kSecond));
  EXPECT_THAT(contents.letters, ElementsAre(AtLine(1), AtLine(1), AtLine(1)));
}

TEST(RecordFile, GivesUpAFileThatOnlyMakesDeadLetters) {
  const std::string megabyte = Gzip(std::string(size_t{1} << 20, '\1'));
  std::string bytes;
  for (int i = 0; i < 1000; ++i) bytes += megabyte;
  EXPECT_THAT([&] { return Contents(bytes); }, Fails("64 MiB of dead letters"));
}

TEST(RecordFile, StopsInTheMiddleOfARound) {
  const Scratch scratch;
  Stop stop;
  stop.Request();
  Collector sink;
  FileParser parser({}, Layout(), /*dead_letters=*/false);
  RecordFile file(File(scratch.Write("calls", Gzip(kFirst)), O_RDONLY), parser, stop);
  EXPECT_THROW(file.Read(1000, sink), Interrupted);
}

TEST(RecordFile, SaysWhichOptionWouldReadIt) {
  for (const auto& [bytes, option] : std::vector<std::pair<std::string, std::string>>{
           {"101,Ann,102,Bo,2018-03-07 08:05:00,65", "--columns"},
           {"101,102,07/03/2018 08:05:00,65", "--time-format"},
           {"alice,bob,2018-03-07 08:05:00,65", "--any-party"},
           {"\xBC\xD7,102,2018-03-07 08:05:00,65", "--encoding"},
           {"D,1,2,c,2020/2/10 9:00,,2020/2/10 9:01,64,61,OK,u", "--format freeswitch"},
           {DeadLetter().ToJson(), "--dead-letters"},
           {"", "no records"},
       }) {
    EXPECT_THAT(Contents(bytes).diagnosis, HasSubstr(option));
  }
  EXPECT_THAT(Contents("bad\n"s + kFirst).diagnosis, IsEmpty());
}

TEST(RecordFile, RefusesWhatCannotBeReadWhole) {
  const std::string packed = Gzip(kFirst);
  EXPECT_THAT([&] { return Contents(packed.substr(0, packed.size() - 5)); }, Fails("cut off"));
  EXPECT_THAT([] { return Contents("PK\x03\x04"); }, Fails("workbook"));
}

}  // namespace
}  // namespace calllog
