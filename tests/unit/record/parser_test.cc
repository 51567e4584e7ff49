#include "record/parser.h"

#include <random>

#include "base/text.h"
#include "record/time_text.h"
#include "tests/support/fixtures.h"
#include "tests/support/parsing.h"
#include "tests/support/record_fixtures.h"

namespace calllog {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kClean = "13800000001,13900000002,2018-03-07 08:05:00,0065";

// The call as a clean line, or the cause of its rejection.
std::string Read(std::string_view record, const InputSettings& settings = {}) {
  Record parsed;
  const auto status = Parser(settings, {.zone = Zone("Asia/Shanghai")}).Parse(record, parsed);
  return status.ok() ? LineOf(parsed.call) : std::string(Name(status.rejection().cause));
}

TEST(Parser, ReadsEveryFormOfOneCall) {
  for (
      const char* record : {
          kClean,
          "13800000001\t13900000002\t20180307080500\t65\r\n",
          "\uFEFF13800000001;13900000002;2018/3/7 8:05;0:01:05;;",
          " 13800000001 | 13900000002 | 2018-03-07T08:05:00.999 | 65.0 ",
          R"("138 0000 0001", "139-0000-0002" ,"2018-03-07T00:05:00Z","65")",
          "(138) 00000001,13900000002.0,2018-03-06T19:05:00-05:00,65",
          "'13800000001,=\"13900000002\",20180307T053500+0530,65",
          "138\u00A00000\u20110001,13900000002,2018.03.07 8:05:00 AM,65",
          "13800000001,13900000002,2018-03-07,08:05:00,65",
          R"({"duration":65,"x":[{}],"time":"2018-03-07 08:05","callee":13900000002,"caller":"13800000001"})",
      }) {
    EXPECT_EQ(Read(record), kClean) << record;
  }
}

TEST(Parser, FollowsItsSettings) {
  EXPECT_EQ(Read("65,x,13900000002,13800000001,08:05,2018-03-07,y,z",
                 {.columns = "duration,-,callee,caller,time,date,..."}),
            kClean);
  EXPECT_EQ(Read("13800000001,13900000002,07/03/2018 08:05,65", {.time_format = "%d/%m/%Y %H:%M"}),
            kClean);
  EXPECT_EQ(Read("13800000001,13900000002,3/7/2018 8:05 AM,65", {.time_format = "M/d/yyyy h:mm a"}),
            kClean);
  EXPECT_EQ(Read("13800000001,13900000002,1520381100,65", {.time_format = "%s"}), kClean);
  EXPECT_EQ(Read("13800000001,13900000002,2018-03-07 00:05:00,65", {.input_timezone = "UTC"}),
            kClean);
  EXPECT_EQ(Read("\xBC\xD7,+86 010,2018-03-07 08:05:00,65", {.encoding = "GBK", .any_party = true}),
            "甲,+86010,2018-03-07 08:05:00,0065");
  EXPECT_EQ(
      Read(
          R"("","","s","in",""""" <>","A","B","Dial","C,20","2020-02-10 09:05:00",,"2020-02-10 09:05:20",20,3,"NO ANSWER")",
          {.format = "asterisk", .input_timezone = "Asia/Shanghai"}),
      "anonymous,s,2020-02-10 09:05:00,0003");
  EXPECT_EQ(
      Read("Desk,front_desk,1004,default,2020/2/10 9:00,,2020/2/10 9:01,64,61,NORMAL_CLEARING,x",
           {.format = "freeswitch"}),
      "front_desk,1004,2020-02-10 09:00:00,0061");
}

TEST(Parser, NeverGuesses) {
  const std::string time = "2018-03-07 08:05:00";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" \r\n", "empty"},
      {"1,2,03/04/2018 08:05:00,5", "time_format"},
      {"1,2,2018-03-07,5", "time_format"},
      {"1,2,1510101010,5", "time_format"},
      {"1,2,2018-02-30 08:05:00,5", "no_such_time"},
      {"1,2,9999-12-31T23:00:00Z,5", "no_such_time"},
      {"1.38E+10,2," + time + ",5", "rounded_number"},
      {"1,Ann," + time + ",5", "party"},
      {",2," + time + ",5", "party"},
      {"-1,2," + time + ",5", "party"},
      {std::string(65, '1') + ",2," + time + ",5", "too_long"},
      {std::string(kMaxRecordBytes + 1, ' '), "too_long"},
      {"1,2," + time + ",-5", "duration"},
      {"1,2," + time + ",1:05", "duration"},
      {"1,2," + time + ",", "duration"},
      {"1,2," + time + ",5s5m", "duration"},
      {"1,2," + time + ",6.5E+1", "duration"},
      {"1,2," + time + ",4294967296", "duration"},
      {"1,2," + time, "field_count"},
      {"1,2," + time + ",5,6", "field_count"},
      {"\"1,2," + time + ",5", "quotes"},
      {"1\0,2,"s + time + ",5", "control_bytes"},
      {kClean + "\n"s + kClean, "control_bytes"},
      {"1,2\xFF," + time + ",5", "encoding"},
      {R"({"caller":1,"callee":2,"duration":5})", "json"},
      {R"({"caller":1,"caller":3,"callee":2,"duration":5,"time":"20180307080500"})", "json"},
      {R"({"caller":1,"callee":2,"duration":5,"time":"20180307080500"} {})", "json"},
      {R"({"caller":[1],"callee":2,"duration":5,"time":"20180307080500"})", "json"},
      {"{" + std::string(50'000, '['), "json"},
  };
  for (const auto& [record, cause] : cases) EXPECT_EQ(Read(record), cause) << record.substr(0, 80);
}

TEST(Parser, RefusesSettingsThatMakeNoSense) {
  EXPECT_THAT([] { Read("", {.columns = "caller,time,duration"}); },
              Fails<UsageError>("lacks callee"));
  EXPECT_THAT([] { Read("", {.columns = "caller=a,b"}); }, Fails<UsageError>("'b' is not"));
  EXPECT_THAT([] { Read("", {.columns = "caller=a,call1=b"}); }, Fails<UsageError>("twice"));
  EXPECT_THAT([] { Read("", {.duration_unit = "days"}); }, Fails<UsageError>("--duration-unit"));
  EXPECT_THAT([] { Read("", {.format = "cisco"}); }, Fails<UsageError>("asterisk"));
  EXPECT_THAT([] { Read("", {.encoding = "nope"}); }, Fails<UsageError>("--encoding"));
  EXPECT_THAT([] { Read("", {.time_format = "d/M/yyyy hh:mm"}); }, Fails<UsageError>("12-hour"));
  EXPECT_THAT([] { Read("", {.time_format = "dd/mm/yyyy HH:mm"}); }, Fails<UsageError>("no month"));
  EXPECT_THAT([] { Read("", {.time_format = "DD/MM/yyyy HH:mm"}); }, Fails<UsageError>("DD is"));
}

TEST(Parser, ExportedTextIsNoFormula) {
  EXPECT_EQ(LineOf({"=1+1", "@a,\"b", LocalTime(2018), 1}),
            R"('=1+1,"'@a,""b",2018-01-01 00:00:00,0001)");
}

TEST(Parser, ARecordDoesNotDependOnItsNeighbour) {
  Parser parser({.any_party = true}, {});
  EXPECT_EQ(Parsed(parser, "1|2|2024-03-05 10:00:00|5"), "1,2,2024-03-05 10:00:00,0005");
  EXPECT_EQ(Parsed(parser, "a|1|2,b|2,2024-03-05 10:00:00,5"),
            R"("a|1|2","b|2",2024-03-05 10:00:00,0005)");
}

constexpr const char* kCall = "101,102,2021-06-01 09:30:00,0045";

std::string With(std::string_view fields) { return fmt::format("{} {}", kCall, fields); }

TEST(FurtherColumns, AreKeptWhateverTheirOrderOrSyntax) {
  const std::string expected = With(R"({"cause":"16","cell.id":"7"})");
  const std::vector<std::pair<std::string, InputSettings>> inputs = {
      {kCall + ",16,7"s, {.columns = "caller,callee,time,duration,cause,cell.id"}},
      {kCall + ",16,x,7,y,z"s, {.columns = "caller,callee,time,duration,cause,-,cell.id,..."}},
      {kCall + ",16,7,"s, {.header = "caller,callee,time,duration,cause,cell.id,note"}},
      {kCall + ",16,7"s,
       {.columns = "caller,callee,time,duration", .header = "a,b,c,d,cause,cell.id"}},
      {"7;45;09:30;102;101;2021-06-01;16",
       {.header = "cell.id;Seconds;TIME;callee;caller;Date;cause"}},
      {"102,101,16,20210601093000,45,7,Ann",
       {.columns = "caller=SRC,callee=dst,cause=q850",
        .header = "dst,src,q850,time,duration,cell.id,Name",
        .drop = "name"}},
      {R"({"cell":{"id":7},"cause":16,"note":null,"to":{"n":"102"},"caller":101,"pin":{"a":1},
           "time":"2021-06-01T09:30:00Z","duration":45,"none":{}})",
       {.columns = "callee=to.n", .drop = "pin"}},
      {R"({"caller":101,"callee":102,"time":20210601093000,"duration":45,"cause":"16",
           "fields":{"cell.id": 7, "pin": "1"}})",
       {.drop = "pin"}},
  };
  for (const auto& [bytes, settings] : inputs)
    EXPECT_EQ(Parsed(bytes, settings), expected) << bytes;
}

TEST(FurtherColumns, LoseNothingThatLacksAGoodName) {
  EXPECT_EQ(Parsed(kCall + ",a,b,c,d,e"s, {.header = "caller,callee,time,duration,x,x,,-,fields"}),
            With(R"({"-":"d","column_7":"c","fields":"e","x":"a","x_2":"b"})"));
  EXPECT_EQ(Parsed(kCall + ",a,b"s, {.columns = "caller,callee,time,duration,*"}),
            With(R"({"column_5":"a","column_6":"b"})"));
  EXPECT_EQ(
      Parsed("101,102,2021-06-01 09:30:00,50,45",
             {.columns = "duration=billsec", .header = "caller,callee,time,duration,billsec"}),
      With(R"({"duration":"50"})"));
  EXPECT_EQ(Parsed(R"({"caller":101,"callee":102,"time":20210601093000,"duration":45,
                       "date":"Tuesday","legs":[1, {"a": "b c"}],"paid":true})"),
            With(R"({"date":"Tuesday","legs":"[1,{\"a\":\"b c\"}]","paid":"true"})"));
}

// Lines are searched, and values copied, in blocks of several sizes.
TEST(FurtherColumns, KeepAMarkAtAnyPlaceOfAValue) {
  Parser parser({.columns = "a,caller,callee,time,duration,b"}, {});
  for (size_t size = 1; size < 140; ++size) {
    for (size_t place = 0; place < size; ++place) {
      const auto with = [&](std::string_view mark) {
        return std::string(size, 'x').replace(place, 1, mark);
      };
      const std::string line = fmt::format(R"("{}",{},"{}")", with(R"("")"), kCall, with(","));
      ASSERT_EQ(Parsed(parser, line),
                With(fmt::format(R"({{"a":"{}","b":"{}"}})", with(R"(\")"), with(","))));
    }
  }
}

TEST(Parser, TakesNoOtherByteForADigitOfANumber) {
  Parser parser({}, {});
  for (size_t size = 7; size <= 17; ++size) {
    const std::string number = "12345678909876543"s.substr(0, size);
    EXPECT_THAT(Parsed(parser, number + ",2,20210601093000,1"), StartsWith(number + ",2,"));
    for (size_t place = 0; place < size; ++place) {
      for (const char* other : {"/", ":", "?", "p"}) {
        const std::string party = std::string(number).replace(place, 1, other);
        ASSERT_THAT(Parsed(parser, party + ",2,20210601093000,1"), StartsWith("party"));
      }
    }
  }
}

TEST(FurtherColumns, HaveLimits) {
  std::string header = "caller,callee,time,duration";
  std::string line = kCall;
  for (size_t i = 4; i < kMaxFields; ++i) {
    header += fmt::format(",c{}", i);
    line += ",1";
  }
  EXPECT_THAT(Parsed(line, {.header = header}), HasSubstr(R"("c999":"1")"));
  EXPECT_THAT([&] { Parsed("", {.header = header + ",more"}); }, Fails<UsageError>("1000"));
  const std::string name(kMaxFieldNameBytes + 1, 'n');
  EXPECT_THAT([&] { Parsed("", {.header = "caller,callee,time,duration," + name}); },
              Fails<UsageError>("256"));
  EXPECT_THAT(Parsed("{\"" + name + "\":1}"), StartsWith("too_long"));
  EXPECT_THAT(Parsed(kCall + ","s + std::string(kMaxFieldsBytes, 'v'),
                     {.columns = "caller,callee,time,duration,note"}),
              AllOf(StartsWith("too_long"), HasSubstr("--drop")));
}

TEST(Header, MustAgreeWithTheOptions) {
  const auto refusal = [](const InputSettings& settings) { return [=] { Parsed("", settings); }; };
  EXPECT_THAT(
      refusal({.columns = "caller,callee,time,duration", .header = "dst,src,start,billsec"}),
      Fails<UsageError>("another order"));
  EXPECT_THAT(
      refusal({.columns = "caller,callee,time,duration", .header = "callee,caller,time,duration"}),
      Fails<UsageError>("another order"));
  EXPECT_THAT(refusal({.columns = "duration=billsec", .header = "caller,callee,time,duration"}),
              Fails<UsageError>("billsec"));
  EXPECT_THAT(refusal({.header = "caller,caller,callee,time,duration"}),
              Fails<UsageError>("twice"));
  EXPECT_THAT(Parsed(kCall, {.columns = "caller=src"}), HasSubstr("no header"));
  EXPECT_EQ(Parsed(kCall, {.format = "asterisk", .header = "caller,callee,time,duration"}), kCall);
}

TEST(Header, OfTheJavaPipelinesTableMakesOneCallOfBothRows) {
  const InputSettings dump{.header = "call1,call2,build_time,build_time_ts,flag,duration"};
  EXPECT_EQ(Parsed("101,102,2021-06-01 09:30:00,1622539800000,1,0045", dump), kCall);
  EXPECT_EQ(Parsed("102,101,20210601093000,1622539800000,0,0045", dump), kCall);
  EXPECT_THAT(Parsed("102,Bo,101,20210601093000,45,0",
                     {.header = "call1,call1_name,call2,time,duration,flag"}),
              HasSubstr("mirror"));
}

TEST(Names, NeverCostTheCall) {
  const InputSettings table{.header = "time,clid,caller,callee,duration,note"};
  const InputSettings quoted{.columns = "name,caller,callee,time,duration,*", .any_party = true};
  for (const std::string name : {R"("Ann" <101>)", R"("Doe, Ann" <101>)", R"("12 inch)"}) {
    EXPECT_EQ(Parsed("2021-06-01 09:30:00," + name + ",101,102,45,", table),
              With(EncodeFields({{"clid", name}})));
  }
  for (const std::string name : {R"(Ann "A" Doe)", R"("Doe, Ann" <101>)", R"(Ann "A", Doe)",
                                 R"(12")", R"("Ann")", "Ann\x1B[0m"}) {
    EXPECT_EQ(Parsed('"' + name + R"(","101","102","2021-06-01 09:30:00","45")", quoted),
              With(EncodeFields({{"name", name}})));
  }
  EXPECT_EQ(Parsed("Jos\xE9 é,"s + kCall, quoted), With(R"({"name":"Jos\\xE9 é"})"));
  EXPECT_EQ(Parsed("\xBC\xD7\xFF,"s + kCall, {.columns = quoted.columns, .encoding = "GBK"}),
            With(R"({"name":"甲\\xFF"})"));
  EXPECT_EQ(Parsed("{\"name\":\"Jos\xE9\",\"caller\":101,\"callee\":102,\"duration\":45,"
                   "\"time\":20210601093000}"),
            With(R"({"name":"Jos\\xE9"})"));
}

TEST(Names, ThatHideWhereTheFieldsAreAreRejected) {
  const InputSettings table{.any_party = true, .header = "time,clid,caller,callee,duration,note"};
  const std::string time = "2021-06-01 09:30:00,";
  EXPECT_THAT(Parsed(time + "Doe, Ann,101,102,45,", table), StartsWith("field_count"));
  EXPECT_THAT(Parsed(time + R"(Ann,"101" x,102,45,)", table), HasSubstr("field 3 (caller)"));
  EXPECT_THAT(Parsed(time + R"(Ann,101,102,45,"the first line)", table), StartsWith("quotes"));
  EXPECT_THAT(Parsed(time + R"("Doe, A" <1>,101,102,45,"a, b" c)", table), StartsWith(kCall));
  EXPECT_THAT(Parsed(time + "Ann,Jos\xE9,102,45,", table), StartsWith("encoding"));
}

TEST(Times, UseAllThatTheirFormatMatches) {
  const auto time = [](const std::string& text, const std::string& format) {
    return Parsed("1|2|" + text + "|0", {.time_format = format}).substr(4);
  };
  for (const auto& [text, format] : std::vector<std::pair<std::string, std::string>>{
           {"01/06/2021 9:30:00 PM", "dd/MM/yyyy HH:mm:ss a"},
           {"01/06/2021 21:30:00 pm", "%d/%m/%Y %H:%M:%S %p"},
           {"PM 09:30 1 Jun 21", "a hh:mm d MMM yy"},
           {"14:30:00 PDT 2021-06-01", "%H:%M:%S %Z %Y-%m-%d"},
           {"01.06.2021 23h30 GMT+02:00", "dd.MM.yyyy HH'h'mm z"},
           {"01.06.2021 21:30:00.000", "dd.MM.yyyy HH:mm:ss.SSS"},
           {"TUESDAY, june 1 2021 21:30", "EEEE, MMMM d yyyy HH:mm"},
           {"01JUN2021:21:30:00", "%d%b%Y:%T"},
           {"Tue, 01 Jun 2021 22:30:00 +0100", ""},
           {"1622583000", "epoch"},
           {"1622583000000", "epoch-ms"},
           {"1622583000000000.0", "epoch-us"},
       }) {
    EXPECT_EQ(time(text, format), "2021-06-01 21:30:00,0000") << text;
  }
  EXPECT_EQ(time("01/06/2021 12:05:00 AM", "dd/MM/yyyy HH:mm:ss a"), "2021-06-01 00:05:00,0000");
  EXPECT_THAT(time("01/06/2021 21:30 AM", "dd/MM/yyyy HH:mm a"), HasSubstr("does not fit"));
  EXPECT_THAT(time("2021-06-01 21:30 CST", "%F %R %Z"), HasSubstr("--input-timezone"));
  EXPECT_EQ(Parsed("101,102,2021-06-01 17:30 CST,45", {.input_timezone = "Asia/Shanghai"}), kCall);
  for (const char* format : {"dd.MM.yyyy HH:mm'Z'", "%d.%m.%Y %H:%MZ"}) {
    EXPECT_EQ(Parsed("101,102,01.06.2021 07:30Z,45", {.time_format = format}, "Europe/Berlin"),
              kCall);
  }
}

TEST(Times, ThatStandForNoTimeOrHaveAnotherUnitAreRejected) {
  for (const char* time : {"1970-01-01 00:00:00", "1970-01-01 01:00:00", "1969-12-31T19:00-05:00",
                           "1900-01-01 00:00", "1899-12-30 00:00:00", "9999-12-31 23:59:59"}) {
    EXPECT_THAT(Parsed("1,2,"s + time + ",0"), HasSubstr("placeholder")) << time;
  }
  EXPECT_THAT(Parsed("1,2,0,0", {.time_format = "%s"}), HasSubstr("placeholder"));
  EXPECT_THAT(Parsed("1,2,1622583000000,0"), testing::EndsWith("--time-format epoch-ms"));
  EXPECT_THAT(Parsed("1,2,1622583000,0", {.time_format = "epoch-ms"}),
              testing::EndsWith("--time-format epoch"));
}

TEST(Times, KeepWhatTheKeyCannotHold) {
  const std::string fraction = With(R"({"time_fraction":"0.52"})");
  EXPECT_EQ(Parsed("101,102,2021-06-01T09:30:00.520Z,45"), fraction);
  EXPECT_EQ(Parsed("101,102,1622539800520,45", {.time_format = "epoch-ms"}), fraction);
  EXPECT_EQ(Parsed("101,102,1.6.2021 9:30:00.520000,45", {.time_format = "%d.%m.%Y %T.%f"}),
            fraction);
  EXPECT_EQ(Parsed("101,102,2021-06-01T09:30:00.520Z,45", {.drop = "time_fraction"}), kCall);

  const auto in_berlin = [](const std::string& time) {
    return Parsed("1,2," + time + ",9", {}, "Europe/Berlin");
  };
  const std::string call = "1,2,2021-10-31 02:15:00,0009";
  EXPECT_EQ(in_berlin("2021-10-31T02:15:00+02:00"), call + R"( {"utc_offset":"+02:00"})");
  EXPECT_EQ(in_berlin("2021-10-31T02:15:00"), call);
  EXPECT_EQ(in_berlin("2021-10-31T03:00:00+01:00"), "1,2,2021-10-31 03:00:00,0009");
  EXPECT_EQ(in_berlin("2021-10-31T02:15:00+01:00"), call + R"( {"utc_offset":"+01:00"})");
  EXPECT_EQ(in_berlin("2021-10-31T01:15:00Z"), in_berlin("2021-10-31T02:15:00+01:00"));
}

TEST(Durations, HaveFractionsAndUnits) {
  const auto duration = [](const std::string& text, const std::string& unit = "") {
    return Parsed("101;102;2021-06-01 09:30:00;" + text, {.duration_unit = unit});
  };
  for (const char* text : {"45s", "45 sec", "0m45s", "0.75 min", "PT45S", "45000ms", "45,000000"}) {
    EXPECT_EQ(duration(text), kCall) << text;
  }
  const std::string fraction = With(R"({"duration_fraction":"0.25"})");
  for (const char* text : {"45.25", "45,250", "0:00:45.25", "45s250ms"}) {
    EXPECT_EQ(duration(text), fraction) << text;
  }
  EXPECT_EQ(duration("45250", "ms"), fraction);
  EXPECT_EQ(duration("45000000000", "ns"), kCall);
  EXPECT_EQ(duration("45s", "ns"), kCall);
  for (const char* text : {"45000000000", "1000000000000000", "99999999999999999999999"}) {
    EXPECT_THAT(duration(text), HasSubstr("too large"));
  }
  EXPECT_THAT(duration("45.250"), HasSubstr("thousands"));
  EXPECT_THAT(Parsed("101,102,2021-06-01 09:30:00,\"1,250\""), HasSubstr("thousands"));
  EXPECT_EQ(duration("45.250", "s"), fraction);
}

TEST(Envelopes, AreTakenOff) {
  const std::string json = R"({"caller":101,"callee":102,"time":20210601093000,"duration":45})";
  EXPECT_EQ(Parsed(R"({"schema":{"a":[]},"payload":)" + json + "}", {.unwrap = "payload"}), kCall);
  EXPECT_EQ(
      Parsed(R"({"payload":{"after":)" + json + R"(,"op":"c"}})", {.unwrap = "payload.after"}),
      kCall);
  for (const std::string& inner : {json, kCall + "\n"s}) {
    const std::string wrapped = R"({"@timestamp":"x","message":)" + JsonString(inner) + "}";
    EXPECT_EQ(Parsed(wrapped, {.unwrap = "message"}), kCall);
    EXPECT_THAT(Parsed(wrapped), HasSubstr("give --unwrap message"));
  }
  EXPECT_THAT(Parsed(R"({"after":null})", {.unwrap = "after"}), StartsWith("json"));
  EXPECT_THAT(Parsed("[" + json + "]"), HasSubstr("JSON array"));
  EXPECT_EQ(Parsed("\0\0\0\1\n"s + json), kCall);
  EXPECT_THAT(Parsed("\0\0\0\0\x09\6"s + "101"),
              AllOf(HasSubstr("Schema Registry"), HasSubstr("Avro")));
}

TEST(Parser, WritesNumbersAsTheTablesCountryDoes) {
  Parser parser({}, {.country = "DE"});
  EXPECT_EQ(Parsed(parser, "030 23125007,112,2021-06-01 09:30:00,1"),
            "+493023125007,112,2021-06-01 09:30:00,0001");
  EXPECT_EQ(Parsed(parser, "112,00493023125007,2021-06-01 09:30:00,1"),
            "112,+493023125007,2021-06-01 09:30:00,0001");
}

void ExpectExportReadsBack(const Record& record) {
  static Parser parser({.any_party = true, .header = std::string(kRecordHeader)},
                       {.zone = Zone("Asia/Shanghai")});
  std::string line;
  AppendRecordLine(record.call, record.fields, line);
  Record again;
  ASSERT_TRUE(parser.Parse(line, again).ok()) << line.substr(0, 200);
  ASSERT_EQ(again, record);
}

TEST(Parser, ReadsBackTheLongestExportedRecord) {
  Record record{{"a,b", "2", LocalTime(2021), 1},
                EncodeFields({{"q", std::string(kMaxFieldsBytes / 2 - 20, '"')}, {"time", "x"}})};
  ExpectExportReadsBack(record);
  record.fields = EncodeFields({{"fields", "{}"}, {"time_fraction", "0.5"}});
  ExpectExportReadsBack(record);
}

// Whatever a damaged record is taken for must survive being written out and read again, and must
// not depend on the records before it.
TEST(Parser, DamagedRecordsAreRejectedOrReadConsistently) {
  std::mt19937 random(2);
  const std::string_view alphabet = "0159 ,;|\t\"'=+-.:/TZ{}_%\\\n\x01\xC3\xA9";
  const InputSettings settings{.columns = "name,caller,callee,time,duration,*", .any_party = true};
  const std::array<std::string, 3> whole = {
      "\"Ann\","s + kClean + ",x,\"y\"", "Ann|1|2|2018-03-07T08:05:00.5Z|1m",
      R"({"caller":1,"callee":2,"a":{"b":[1]},"time":20180307080500,"duration":5,"fields":{"c":"d"}})"};
  Parser parser(settings, {.zone = Zone("Asia/Shanghai")});
  int accepted = 0;
  for (size_t i = 0; i < 6000; ++i) {
    std::string bytes = whole.at(i % whole.size());
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      bytes.replace(random() % bytes.size(), random() % 3, random() % 2,
                    alphabet[random() % alphabet.size()]);
    }
    ASSERT_EQ(Parsed(parser, bytes), Parsed(bytes, settings, "Asia/Shanghai")) << bytes;
    Record record;
    if (!parser.Parse(bytes, record).ok()) continue;
    ++accepted;
    ASSERT_NO_FATAL_FAILURE(ExpectExportReadsBack(record)) << bytes;
  }
  EXPECT_GT(accepted, 600);
}

TEST(Describe, ShowsEachFieldOnALineOfItsOwn) {
  EXPECT_EQ(Describe({{"1", "2", LocalTime(2021), 3}, EncodeFields({{"note", "a\nb"}})}),
            "  caller             1\n"
            "  callee             2\n"
            "  time               2021-01-01 00:00:00\n"
            "  duration           3 s\n"
            "  + note             a\\x0Ab");
}

TEST(Period, IncludesAllOfItsEnds) {
  EXPECT_EQ(ParsePeriod("2018-03", "2018-04-15"),
            Period(LocalTime(2018, 3), LocalTime(2018, 4, 15, 23, 59, 59)));
  EXPECT_EQ(ParsePeriod("", "2020-02").to, LocalTime(2020, 2, 29, 23, 59, 59));
  EXPECT_EQ(ParsePeriod("2018", "9999"), Period(LocalTime(2018), kLatestTime));
  EXPECT_EQ(ParsePeriod("20180307", "2018-03-07 08:05").to, LocalTime(2018, 3, 7, 8, 5, 59));
  EXPECT_THAT([] { ParsePeriod("2018-02-30", ""); }, Fails<UsageError>("not a date"));
  EXPECT_THAT([] { ParsePeriod("2019", "2018"); }, Fails<UsageError>("backwards"));
}

TEST(DeadLetter, KeepsAnyBytesAndItsSettings) {
  std::mt19937 random(3);
  const InputSettings settings{"",           "caller=a", "%s",    "UTC", "GBK", true,
                               "\xBC\xD7,a", "pin",      "after", "ms",  true,  true};
  for (size_t size = 0; size < 200; ++size) {
    DeadLetter letter{std::string(size, ' '), "calls.csv:7", {Cause::kParty, "\xFF"}, settings};
    for (char& c : letter.raw) c = static_cast<char>(random() % (size % 2 == 0 ? 128 : 256));
    const std::string json = letter.ToJson();
    ASSERT_EQ(json.contains("\"raw_base64\""), !IsUtf8(letter.raw));
    const DeadLetter again = DeadLetter::FromJson(json);
    ASSERT_EQ(again.raw, letter.raw);
    ASSERT_EQ(again.origin, letter.origin);
    ASSERT_EQ(again.settings, settings);
  }
  EXPECT_THAT([] { DeadLetter::FromJson(R"({"version":3})"); }, Fails("upgrade"));
}

TEST(DeadLetter, HasANewVersionOnlyWhereTheOldWouldBeMisread) {
  const auto json = [](const InputSettings& settings) {
    return DeadLetter{.settings = settings}.ToJson();
  };
  EXPECT_THAT(json({.encoding = "GBK", .any_party = true}), StartsWith(R"({"version":1,)"));
  EXPECT_THAT(json({.header = "callee,caller,time,duration"}), StartsWith(R"({"version":2,)"));
  EXPECT_THAT(json({.duration_unit = "ms"}), StartsWith(R"({"version":2,)"));
}

}  // namespace
}  // namespace calllog
