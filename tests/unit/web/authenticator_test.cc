#include "web/authenticator.h"

#include <gtest/gtest.h>

#include "base/base64.h"
#include "base/error.h"

namespace calllog::web {
namespace {

using enum Authenticator::Decision;

const std::string kToken = "0123456789abcdef";

Authenticator On(const std::string& host, const std::string& token) {
  return {Address::Parse(host, 80), token.empty() ? Users() : Users{{"desk", token}}};
}

TEST(Authenticator, RefusesAShortTokenOnAnyAddress) {
  for (const char* host : {"127.0.0.1", "0.0.0.0"}) {
    EXPECT_THROW(On(host, kToken.substr(1)), UsageError);
    EXPECT_NO_THROW(On(host, kToken));
  }
}

TEST(Authenticator, NeedsATokenBeyondLoopback) {
  for (const char* host : {"0.0.0.0", "[::]", "192.0.2.1", "localhost.example.test"}) {
    EXPECT_THROW(On(host, ""), UsageError) << host;
  }
}

TEST(Authenticator, WithoutATokenAdmitsOnlyTheNamesOfThisMachine) {
  const Authenticator open = On("127.0.0.1", "");
  for (const char* host : {"localhost", "LocalHost:8080", "127.0.0.2:1", "[::1]:8080"}) {
    EXPECT_EQ(open.Check(host, "").decision, kAdmitted) << host;
  }
  for (const char* host : {"", "example.test", "127.0.0.1.example.test", "localhost:x"}) {
    EXPECT_EQ(open.Check(host, "").decision, kWrongHost) << host;
  }
}

TEST(Authenticator, WithATokenAdmitsOnlyThoseWhoShowAllOfIt) {
  const Authenticator closed = On("127.0.0.1", kToken);
  EXPECT_EQ(closed.Check("example.test", "bearer  " + kToken).user, "desk");
  EXPECT_EQ(closed.Check("example.test", "Basic " + ToBase64("anyone:" + kToken)).decision,
            kAdmitted);
  for (const std::string& shown : std::initializer_list<std::string>{
           "Bearer ", "Basic ", "Basic !", "Basic " + ToBase64(kToken + ":"), kToken,
           "Bearer " + kToken.substr(0, 15), "Bearer " + kToken + "0"}) {
    EXPECT_EQ(closed.Check("localhost", shown).decision, kWrongToken) << shown;
  }
}

TEST(Authenticator, AfterAWrongTokenNamesOnlyAKnownUser) {
  const Authenticator closed = On("127.0.0.1", kToken + " ");
  EXPECT_EQ(closed.Check("", "Bearer " + kToken).decision, kAdmitted);
  EXPECT_EQ(closed.Check("", "Basic " + ToBase64("desk:wrong")).user, "desk");
  EXPECT_EQ(closed.Check("", "Basic " + ToBase64(kToken + ":desk")).user, "");
  EXPECT_THROW(Authenticator({"localhost", 80}, {{"a", kToken}, {"b", kToken}}), UsageError);
}

}  // namespace
}  // namespace calllog::web
