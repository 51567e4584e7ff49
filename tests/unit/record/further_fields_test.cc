#include "record/further_fields.h"

#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using namespace std::string_literals;

// These bytes are stored and hashed. A change would double every record that is delivered again.
TEST(FurtherFields, HaveOneStoredForm) {
  EXPECT_EQ(EncodeFields({{"b", "2"}, {"é", "ü/\x7F"}, {"a b", " 1 "}, {"B", "3"}, {"none", ""}}),
            "{\"B\":\"3\",\"a b\":\" 1 \",\"b\":\"2\",\"é\":\"ü/\x7F\"}");
  EXPECT_EQ(EncodeFields({{"\"", "\"\\\b\f\n\r\t\0\x1B"s}, {"#", "é"}}),
            R"({"\"":"\"\\\b\f\n\r\t\u0000\u001b","#":"é"})");
  EXPECT_EQ(EncodeFields({{"none", ""}}), "");
}

TEST(FurtherFields, AreReadBack) {
  const FieldMap fields = {{"a\"", "x\0\n\\y"s}, {"b", "é"}, {"c", "\x1F"}};
  const std::string json = EncodeFields(fields);
  FieldMap again;
  ForEachField(json, [&](auto name, auto value) { again.emplace(name, value); });
  EXPECT_EQ(again, fields);
  EXPECT_EQ(FieldValue(json, "b"), "é");
  EXPECT_EQ(FieldValue(json, "a"), std::nullopt);
  EXPECT_EQ(FieldValue("", "a"), std::nullopt);
  EXPECT_THAT([] { FieldValue(R"({"a":"b)", "a"); }, Fails("damaged"));
  EXPECT_TRUE(IsCanonical(json));
}

TEST(FurtherFields, NoOtherSpellingIsCanonical) {
  for (const char* json : {"{}", R"({"b":"1","a":"2"})", R"({"a":"1","a":"2"})", R"({"a": "1"})",
                           R"({"a":1})", R"({"a":""})", R"({"a":"\/"})", R"({"a":"\u000a"})",
                           R"({"a":"\u001B"})", R"({"a":"\u0041"})", R"({"a":"1"}x)"}) {
    EXPECT_FALSE(IsCanonical(json)) << json;
  }
}

}  // namespace
}  // namespace calllog
