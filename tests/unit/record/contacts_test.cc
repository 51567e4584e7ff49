#include "record/contacts.h"

#include "tests/support/fixtures.h"

namespace calllog {
namespace {

Contacts ParseContacts(std::string_view content, const std::string& encoding = "") {
  return ReadContacts(Scratch().Write("names", content), encoding, Stop());
}

TEST(Contacts, FormsThatPeopleSave) {
  const Contacts expected = {{"0101", "Desk, front"}, {"+102", "Büro"}};
  for (const char* content : {
           "0101\tDesk, front\n+102\tBüro\n",
           "\uFEFF01 01,\"Desk, front\"\r\n\r\n+102,Büro,,\r\n",
           "Desk, front\t0101\rBüro\t+102",
           "sep=;\nOur phones\nName;Floor;Phone number\nDesk, front;1;(01) 01\nBüro;2;+102\n",
           "号码\t姓名\n0101\tDesk, front\n0101\tDesk, front\n+102\tBüro\n",
       }) {
    EXPECT_EQ(ParseContacts(content), expected) << content;
  }
  EXPECT_EQ(ParseContacts("0101\tDesk, front\n+102\tB\xFCro\n", "latin1"), expected);
}

TEST(Contacts, NumbersAsPeopleTypeThem) {
  for (const char* number : {"9,990,003", "9'990'003", "9.990.003", "９９９０００３", "٩٩٩٠٠٠٣",
                             "\u202A999 0003\u202C", "tel:9990003"}) {
    EXPECT_EQ(ParseContacts(fmt::format("{}\tCy\n", number)), (Contacts{{"9990003", "Cy"}}))
        << number;
  }
  EXPECT_EQ(ParseContacts("1\ta\n*97\tb\nSIP/101\tc\n10.0.0.1\td\n"),
            (Contacts{{"1", "a"}, {"*97", "b"}, {"SIP/101", "c"}, {"10.0.0.1", "d"}}));
  EXPECT_THAT([] { ParseContacts("1\ta\n101/102\tb\n"); },
              Fails("names:2: '101/102' is not a number"));
}

TEST(Contacts, NumbersAreReadByTheTablesCountry) {
  const auto read = [](std::string_view content) {
    return ReadContacts(Scratch().Write("names", content), "", Stop(), "DE");
  };
  EXPECT_EQ(read("0171/5550001,Cy\n+49 171 5550001,Cy\n110,Police\n"),
            (Contacts{{"+491715550001", "Cy"}, {"110", "Police"}}));
  EXPECT_THAT([&] { read("01715550001,a\n00491715550001,b\n"); },
              Fails("names:2: +491715550001 has"));
}

TEST(Contacts, WhatIsAmbiguousIsRefusedWithItsLine) {
  EXPECT_THAT([] { ParseContacts("1,a\n2,b,c\n"); }, Fails("names:2: 3 fields"));
  EXPECT_THAT([] { ParseContacts("1,a\n1,b\n"); }, Fails("names:2: 1 has another name"));
  EXPECT_THAT([] { ParseContacts("1,a\nb,2\n"); }, Fails("names:2: 'b' is not a number"));
  EXPECT_THAT([] { ParseContacts("1.38E+10,a\n"); }, Fails("rounded by a spreadsheet"));
  EXPECT_THAT([] { ParseContacts("1,B\xFCro\n"); }, Fails("--encoding"));
  EXPECT_THAT([] { ParseContacts("1,\"a\n2,b\n"); }, Fails("names:1: a quote"));
  EXPECT_THAT([] { ParseContacts("just words\n"); }, Fails("holds no contacts"));
}

}  // namespace
}  // namespace calllog
