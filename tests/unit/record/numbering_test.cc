#include "record/numbering.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace calllog {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string Normalized(const std::string& country, std::string party) {
  Numbering(country).Normalize(party);
  return party;
}

TEST(Numbering, GivesEverySpellingOneForm) {
  for (const char* spelling : {"+491715550001", "00491715550001", "491715550001", "01715550001",
                               "1715550001", "+4901715550001"}) {
    EXPECT_EQ(Normalized("DE", spelling), "+491715550001") << spelling;
  }
  EXPECT_EQ(Normalized("de", "0012125550123"), "+12125550123");
  EXPECT_EQ(Normalized("US", "2125550123"), "+12125550123");
  EXPECT_EQ(Normalized("US", "12125550123"), "+12125550123");
  EXPECT_EQ(Normalized("US", "011442079460000"), "+442079460000");
  EXPECT_EQ(Normalized("IT", "0212345678"), "+390212345678");
  EXPECT_EQ(Normalized("IT", "3931234567"), "+393931234567");
  EXPECT_EQ(Normalized("IN", "9198765432"), "+919198765432");
  EXPECT_EQ(Normalized("RU", "88005550001"), "+78005550001");
  EXPECT_EQ(Normalized("AR", "0111523456789"), "+5491123456789");
  EXPECT_EQ(Normalized("FO", "201234"), "+298201234");
}

TEST(Numbering, LeavesWhatIsNotAPublicNumber) {
  for (const char* party : {"110", "2001", "30123", "301234", "23125001", "*97", "anonymous", "s",
                            "0800FLOWERS", "0000000000", "+999123456789", "447700900123", ""}) {
    EXPECT_EQ(Normalized("DE", party), party);
  }
  EXPECT_EQ(Normalized("US", "5550123"), "5550123");
  EXPECT_EQ(Normalized("", "01715550001"), "01715550001");
}

TEST(Numbering, AdvisesOnAnUnknownCountry) {
  EXPECT_THAT([] { Numbering("uk"); }, ThrowsMessage<UsageError>(HasSubstr("is GB")));
  EXPECT_THAT([] { Numbering("+49"); }, ThrowsMessage<UsageError>(HasSubstr("mean DE?")));
  EXPECT_THAT([] { Numbering("Germany"); }, ThrowsMessage<UsageError>(HasSubstr("ISO 3166")));
}

// The countries include those with carrier codes, rewritten prefixes and numbers of many lengths.
TEST(Numbering, ShortcutAgreesWithTheLibraryAndIsIdempotent) {
  const std::vector<std::pair<std::string, std::string>> countries = {
      {"DE", "49"}, {"US", "1"},  {"GB", "44"}, {"CN", "86"}, {"IT", "39"}, {"AR", "54"},
      {"BR", "55"}, {"MX", "52"}, {"RU", "7"},  {"AU", "61"}, {"KR", "82"}, {"FO", "298"}};
  std::mt19937 random(1);
  for (const auto& [country, code] : countries) {
    Numbering numbering(country);
    const std::vector<std::string> prefixes = {
        "", "0", "+", "00", "011", code, "8", "+" + code, "00" + code, "+" + code + "0"};
    for (int i = 0; i < 1000; ++i) {
      std::string written = prefixes[random() % prefixes.size()];
      for (auto digits = 5 + random() % 9; digits > 0; --digits) {
        written += static_cast<char>('0' + random() % 10);
      }
      std::string party = written;
      numbering.Normalize(party);
      ASSERT_EQ(party, numbering.AskLibrary(written)) << country << " " << written;
      std::string again = party;
      numbering.Normalize(again);
      ASSERT_EQ(again, party) << country << " " << written;
    }
  }
}

}  // namespace
}  // namespace calllog
