#include "base/url.h"

#include <gtest/gtest.h>

namespace calllog {
namespace {

TEST(Url, HasItsParts) {
  const Url url = Url::Parse("hbase+http://m%C3%a9:p@ss:w/rd@a:1,b:2/path");
  EXPECT_EQ(url.scheme, "hbase+http");
  EXPECT_EQ(url.user, "mé");
  EXPECT_EQ(url.password, "p@ss:w/rd");
  EXPECT_EQ(url.hosts, "a:1,b:2");
  EXPECT_EQ(url.path, "/path");
}

TEST(Url, DecodesOnceAndOnlyWholeEscapes) {
  const auto password = [](const std::string& text) {
    return Url::Parse("mysql://user:" + text + "@host").password;
  };
  EXPECT_EQ(password("%40%2540%ff"), "@%40\xff");
  for (const char* text : {"%", "a%4", "%4g", "%-1", "%+1", "%%", "a+b"}) {
    EXPECT_EQ(password(text), text);
  }
}

}  // namespace
}  // namespace calllog
