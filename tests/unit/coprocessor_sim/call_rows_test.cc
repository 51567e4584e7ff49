#include "coprocessor_sim/call_rows.h"

#include <gtest/gtest.h>

namespace calllog {
namespace {

TEST(CallRows, LeaveOutARepeatedRecordButNoOtherRecordOfItsCall) {
  const Call call{"1001", "1002", LocalTime(2018, 3, 7, 8, 5), 65};
  const Layout layout;
  RecordList records;
  for (int i = 0; i < 3; ++i) records.Add(call, R"({"trunk":"1"})");
  EXPECT_EQ(CallRows(records.all(), RowKind::kCaller, layout).size(), 1);

  RecordList distinct;
  for (const char* fields : {"", R"({"trunk":"1"})", R"({"trunk":"2"})"})
    distinct.Add(call, fields);
  EXPECT_EQ(CallRows(distinct.all(), RowKind::kCaller, layout).size(), 3);
}

}  // namespace
}  // namespace calllog
