#include "base/text.h"

#include <gtest/gtest.h>

namespace calllog {
namespace {

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1B[2J\n"), R"(a\x1B[2J\x0A)");
  EXPECT_EQ(Printable("é\u009B2J"), R"(é\xC2\x9B2J)");
  EXPECT_EQ(Printable("12\xE2\x80\xAE"), R"(12\xE2\x80\xAE)");
  EXPECT_EQ(Printable("Петров – 甲\u00A0"), "Петров – 甲\u00A0");
  EXPECT_EQ(Printable("caf\xE9"), R"(caf\xE9)");
}

}  // namespace
}  // namespace calllog
