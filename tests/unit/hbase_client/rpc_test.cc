#include <gmock/gmock.h>

#include "base/varint.h"
#include "hbase_client/rpc/multi.h"

namespace calllog::rpc {
namespace {

// A request with the gets "a" and "b" for one region, and a reply that is to be filled in.
struct MultiReply : testing::Test {
  MultiReply() {
    pb::RegionActions& region = *request.add_regions();
    for (const char* key : {"a", "b"}) {
      pb::Action& action = *region.add_actions();
      action.set_index(static_cast<uint32_t>(region.actions_size() - 1));
      action.mutable_get()->set_name(key);
    }
  }

  void Find(uint32_t index, const std::string& key) {
    pb::ActionResult& result = *results.add_actions();
    result.set_index(index);
    result.mutable_result()->set_cells(1);
    AppendCell(key, {"f", "q", key + key}, cells);
  }

  void Fail(uint32_t index, const std::string& exception) {
    pb::ActionResult& result = *results.add_actions();
    result.set_index(index);
    result.mutable_exception()->set_name(exception);
  }

  bool Failed() { return Multi::ReadReply(request, response, cells, rows).at(0) != nullptr; }

  pb::MultiRequest request;
  pb::MultiResponse response;
  pb::RegionResults& results = *response.add_regions();
  std::string cells;
  std::vector<Row> rows{2};
};

TEST_F(MultiReply, ResultsMayComeInAnyOrder) {
  Find(1, "b");
  Find(0, "a");
  EXPECT_FALSE(Failed());
  EXPECT_EQ(rows, (std::vector<Row>{{"a", {{"f", "q", "aa"}}}, {"b", {{"f", "q", "bb"}}}}));
  EXPECT_EQ(request.regions(0).actions_size(), 0);
}

TEST_F(MultiReply, AnExceptionForOneRowIsAFailure) {
  Find(0, "a");
  Fail(1, "java.io.IOException");
  EXPECT_TRUE(Failed());
}

TEST_F(MultiReply, AnExceptionForTheRegionIsAFailure) {
  results.mutable_exception()->set_name("NotServingRegionException");
  EXPECT_TRUE(Failed());
}

TEST_F(MultiReply, GetsThatDidNotFitAreAskedAgain) {
  Find(0, "a");
  Fail(1, "org.apache.hadoop.hbase.MultiActionResultTooLarge");
  EXPECT_FALSE(Failed());
  ASSERT_EQ(request.regions(0).actions_size(), 1);
  EXPECT_EQ(request.regions(0).actions(0).get().name(), "b");
}

TEST_F(MultiReply, EveryActionNeedsExactlyOneResult) {
  Find(0, "a");
  EXPECT_THROW(Failed(), CallFailed);
  Find(0, "a");
  EXPECT_THROW(Failed(), CallFailed);
}

TEST_F(MultiReply, AnotherRowIsRefused) {
  Find(0, "a");
  Find(1, "c");
  EXPECT_THROW(Failed(), CallFailed);
}

TEST(RpcWire, AReplyThatIsCutAnywhereIsRefused) {
  std::string cells;
  AppendCell("row", {"f", "q", "value"}, cells);
  pb::ResponseHeader header;
  header.set_call_id(7);
  header.mutable_cell_bytes()->set_value(cells.size());
  std::string frame;
  AppendSized(header.SerializeAsString(), frame);
  AppendSized("", frame);
  frame += cells;

  pb::Empty response;
  EXPECT_EQ(ParseReply(frame, 7, response), cells);
  EXPECT_THROW(ParseReply(frame, 8, response), CallFailed);
  for (size_t size = 0; size < frame.size(); ++size) {
    EXPECT_THROW(ParseReply(frame.substr(0, size), 7, response), CallFailed) << size;
  }
  for (size_t size = 0; size < cells.size(); ++size) {
    std::string_view cut(cells.data(), size);
    EXPECT_THROW(TakeRow(cut, 1), CallFailed) << size;
  }
}

Row InMeta(const std::string& start, const std::string& stop, const std::string& server,
           bool split = false) {
  pb::RegionInfo info;
  info.set_start(start);
  info.set_stop(stop);
  info.set_split(split);
  Row row{"t," + start + "," + stop, {{"info", "regioninfo", "PBUF" + info.SerializeAsString()}}};
  if (!server.empty()) row.cells.push_back({"info", "server", server});
  return row;
}

TEST(RegionMap, LeavesOutSplitParentsAndRegionsWithoutAServer) {
  const RegionMap map = RegionMap::FromMeta(
      {InMeta("", "", "parent:1", /*split=*/true), InMeta("", "m", "one:1"), InMeta("m", "", "")});
  EXPECT_TRUE(map.exists);
  EXPECT_EQ(map.Find("l")->server.ToString(), "one:1");
  EXPECT_EQ(map.Find("m"), nullptr);
}

}  // namespace
}  // namespace calllog::rpc
