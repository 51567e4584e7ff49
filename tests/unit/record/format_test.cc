#include "record/format.h"

#include "record/diagnosis.h"
#include "tests/support/fixtures.h"
#include "tests/support/parsing.h"

namespace calllog {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kExpectedCall = "5550101,5550102,2021-06-01 09:30:00,0045";

constexpr const char* kAsteriskLine =
    R"("shop","5550101","5550102","office","""Ann"" <5550101>","SIP/a-1","SIP/b-2","Dial",)"
    R"("SIP/b,30","2021-06-01 09:30:00","2021-06-01 09:30:04","2021-06-01 09:30:49",49,45,)"
    R"("ANSWERED","BILLING","77.1","")";

struct Specimen {
  std::string format;
  std::string header;
  std::string line;
  FieldMap fields;
};

std::vector<Specimen> Specimens() {
  const std::string answer = "2021-06-01 09:30:04";
  const std::string end = "2021-06-01 09:30:49";
  const std::string uuid = "0a1b2c3d-0000-4000-8000-000000000077";
  return {
      {"asterisk",
       "",
       kAsteriskLine,
       {{"account", "shop"},
        {"context", "office"},
        {"clid", "\"Ann\" <5550101>"},
        {"channel", "SIP/a-1"},
        {"dstchannel", "SIP/b-2"},
        {"lastapp", "Dial"},
        {"lastdata", "SIP/b,30"},
        {"answer_time", answer},
        {"end_time", end},
        {"total_seconds", "49"},
        {"disposition", "ANSWERED"},
        {"amaflags", "BILLING"},
        {"call_id", "77.1"}}},
      {"asterisk-table",
       "calldate,clid,src,dst,duration,billsec,disposition,amaflags,uniqueid",
       R"(2021-06-01 09:30:00,"Ann" <5550101>,5550101,5550102,49,45,ANSWERED,3,77.1)",
       {{"clid", "\"Ann\" <5550101>"},
        {"total_seconds", "49"},
        {"disposition", "ANSWERED"},
        {"amaflags", "3"},
        {"call_id", "77.1"}}},
      {"avaya-smdr",
       "Call Start,Connected Time,Ring Time,Caller,Direction,Called Number,Dialled Number,Account,"
       "Is Internal,Call ID",
       "2021/06/01 09:30:00,00:00:45,4,5550101,O,5550102,95550102,,0,77",
       {{"ring_seconds", "4"},
        {"direction", "O"},
        {"dialled_number", "95550102"},
        {"is_internal", "0"},
        {"call_id", "77"}}},
      {"cucm",
       R"("globalCallID_callId","dateTimeOrigination","callingPartyNumber",)"
       R"("originalCalledPartyNumber","finalCalledPartyNumber","duration")",
       R"(77,1622539800,"5550101","5550199","5550102",45)",
       {{"call_id", "77"}, {"originalCalledPartyNumber", "5550199"}}},
      {"freeswitch",
       "",
       fmt::format(R"("Ann","5550101","5550102","default","2021-06-01 09:30:00","{}","{}","49",)"
                   R"("45","NORMAL_CLEARING","{}","","","PCMA","PCMU","more")",
                   answer, end, uuid),
       {{"caller_name", "Ann"},
        {"context", "default"},
        {"answer_time", answer},
        {"end_time", end},
        {"total_seconds", "49"},
        {"disposition", "NORMAL_CLEARING"},
        {"call_id", uuid},
        {"read_codec", "PCMA"},
        {"write_codec", "PCMU"},
        {"column_16", "more"}}},
      {"kamailio",
       "",
       "1622539800|1622539845|45.125000|5550101|5550102",
       {{"end_time", "1622539845"}, {"duration_fraction", "0.125"}}},
      {"twilio",
       "",
       R"({"sid":"CA77","from":"5550101","to":"5550102","duration":"45","status":"completed",)"
       R"("start_time":"Tue, 01 Jun 2021 09:30:00 +0000","trunk_sid":"TK1","price":null})",
       {{"call_id", "CA77"}, {"disposition", "completed"}, {"trunk", "TK1"}}},
  };
}

std::string AdviceFor(const std::string& header, const std::string& line) {
  return Diagnose({.raw = line, .settings = {.header = header}}, {});
}

TEST(Format, EachBuiltInOneIsAdvisedForItsRecordsAndKeepsAllOfThem) {
  std::vector<std::string> tested;
  for (const auto& [format, header, line, fields] : Specimens()) {
    EXPECT_EQ(Parsed(line, {.format = format, .header = header}),
              kExpectedCall + " "s + EncodeFields(fields));
    EXPECT_THAT(AdviceFor(header, line), EndsWith("give --format " + format));
    tested.push_back(format);
  }
  EXPECT_EQ(tested, BuiltInFormatNames());
}

TEST(Format, KnowsWhatItsSwitchLeavesEmpty) {
  EXPECT_THAT(Parsed(R"({"from":"5550101","to":"client:ann","start_time":"2021-06-01T09:30:00Z",)"
                     R"("duration":null})",
                     {.format = "twilio"}),
              StartsWith("5550101,client:ann,2021-06-01 09:30:00,0000"));
}

TEST(Format, ALineThatWasCutOffInItsDurationIsRejected) {
  const std::string line = kAsteriskLine;
  EXPECT_THAT(Parsed(line.substr(0, line.find(",45,") + 2), {.format = "asterisk"}),
              StartsWith("field_count"));
}

TEST(Format, AsteriskNeedsTheZoneOfItsTimes) {
  EXPECT_THAT([] { Parsed("", {.format = "asterisk"}, "Europe/London"); },
              Fails<UsageError>("--input-timezone"));
  EXPECT_THAT(
      Parsed(kAsteriskLine, {.format = "asterisk", .input_timezone = "UTC"}, "Europe/London"),
      StartsWith("5550101,5550102,2021-06-01 10:30:00"));
  EXPECT_THAT(Diagnose({.raw = kAsteriskLine}, {.zone = Zone("Europe/London")}),
              HasSubstr("--input-timezone"));
  const auto old = DeadLetter::FromJson(
      R"({"version":1,"origin":"a:1","raw":"","settings":{"format":"asterisk"}})");
  EXPECT_THAT(Parsed(kAsteriskLine, old.settings, "Europe/London"), StartsWith(kExpectedCall));
}

TEST(Format, OfAUserGivesWayToOptionsAndIsCopiedIntoDeadLetters) {
  const Scratch scratch;
  const std::string path = scratch.Write("mine.toml", R"(
      columns = ["duration", "callee", "caller", "time", "pin", "name", "trunk"]
      time-format = "epoch"
      duration-unit = "us"
      drop = "pin")");
  const InputSettings settings{.format = path, .drop = "name", .duration_unit = "ms"};
  const std::string line = "45000,5550102,5550101,1622539800,1234,Ann,east";
  const std::string expected = kExpectedCall + R"( {"trunk":"east"})"s;
  EXPECT_EQ(Parsed(line, settings), expected);
  const std::string letter = DeadLetter{.settings = settings}.ToJson();
  EXPECT_THAT(letter, Not(HasSubstr("mine.toml")));
  EXPECT_EQ(Parsed(line, DeadLetter::FromJson(letter).settings), expected);
}

TEST(Format, ItsMistakesAreNamed) {
  const Scratch scratch;
  const auto loading = [&](const std::string& name, const std::string& text) {
    return [path = std::string(scratch.Write(name, text))] { LoadFormat(path); };
  };
  EXPECT_THAT(loading("a", "\ncolums = 'x'"), Fails<UsageError>("a:2: colums"));
  EXPECT_THAT(loading("b", "any-party = 'yes'"), Fails<UsageError>("true or false"));
  EXPECT_THAT(loading("c", "unwrap = message"), Fails<UsageError>("c:1: a format must be TOML"));
  EXPECT_THAT(loading("d", ""), Fails<UsageError>("sets no option"));
  EXPECT_THAT([] { LoadFormat("asterix"); }, Fails<UsageError>("did you mean asterisk?"));
}

TEST(Advice, FollowsTheNamesOfAHeader) {
  EXPECT_THAT(
      AdviceFor("id,Calling Number,called_number,start_time,duration,release_cause,cost_cents",
                "9,5550101,5550102,2021-06-01 09:30:00,45,16,12"),
      EndsWith("give --columns 'caller=Calling Number,callee=called_number,time=start_time'"));
  EXPECT_THAT(AdviceFor("src,dst,start,duration,billsec", "1,2,2021-06-01 09:30:00,49,45"),
              EndsWith("give --columns caller=src,callee=dst,time=start,duration=billsec"));
  EXPECT_THAT(AdviceFor("call1,call1_name,call2,date_time,date_time_ts,duration,flag",
                        "1,Ann,2,20210601093000,1622539800000,45,1"),
              EndsWith("give --columns time=date_time"));
}

TEST(Advice, MendsColumnsThatAHeaderContradicts) {
  EXPECT_THAT(Diagnose({.settings = {.columns = "caller,callee,time,duration",
                                     .header = "dst,src,start,billsec"}},
                       {}),
              EndsWith("give --columns caller=src,callee=dst,time=start,duration=billsec"));
}

TEST(Advice, SaysThatAFormatReplacesTheColumns) {
  EXPECT_THAT(
      Diagnose({.raw = kAsteriskLine, .settings = {.columns = "time,duration,call1,call2"}}, {}),
      EndsWith("instead, give --format asterisk"));
}

TEST(Advice, FollowsASingleCandidate) {
  EXPECT_THAT(AdviceFor("", "5550101,Ann,5550102,2021-06-01 09:30:00,45"),
              EndsWith("give --columns caller,column_2,callee,time,duration"));
  EXPECT_THAT(AdviceFor("", "5550101,5550102,06/13/2021 9:30 AM,45"),
              EndsWith("give --time-format 'MM/dd/yyyy h:mm a'"));
  EXPECT_THAT(AdviceFor("", "5550101,*98,2021-06-01 09:30:00,45"), HasSubstr("give --any-party"));
}

TEST(Advice, OtherwiseShowsTheInputAndAsks) {
  const std::string call = "5550101,5550102,2021-06-01 09:30:00,45";
  const std::vector<std::array<std::string, 3>> cases = {
      {"", call + ",17", "column_4 (45), column_5 (17)"},
      {"x,y,time,length", call,
       "x (5550101), y (5550102), time (2021-06-01 09:30:00), length (45)"},
      {"direction,peer,time,duration", "out,5550102,2021-06-01 09:30:00,45", "only one party"},
      {"", "out,5550102,2021-06-01 09:30:00,45", "only one party"},
      {"", "5550101,5550102,01/06/2021 09:30,45", "if the day comes first"},
      {"", "[", "JSON array"},
  };
  for (const auto& [header, line, words] : cases) {
    EXPECT_THAT(AdviceFor(header, line), AllOf(HasSubstr(words), Not(HasSubstr("give --"))));
  }
  EXPECT_THAT(
      AdviceFor("", "Jun  1 09:31:00 gate cdr: " + call),
      AllOf(HasSubstr("prefix 'Jun  1 09:31:00 gate cdr:'"), Not(HasSubstr("--any-party"))));
}

}  // namespace
}  // namespace calllog
