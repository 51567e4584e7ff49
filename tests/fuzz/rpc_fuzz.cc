// Feeds any bytes to the readers of HBase's replies. They may only succeed or throw Error.

#include <cstdlib>

#include "hbase_client/rpc/locator.h"
#include "hbase_client/rpc/multi.h"

namespace calllog::rpc {
namespace {

void AsMultiReply(std::string_view frame) {
  pb::MultiRequest request;
  pb::RegionActions& region = *request.add_regions();
  for (const uint32_t index : {0U, 1U}) {
    pb::Action& action = *region.add_actions();
    action.set_index(index);
    action.mutable_get()->set_name("k");
  }
  pb::MultiResponse response;
  const std::string_view cells = ParseReply(frame, 0, response);
  std::vector<Row> rows(2);
  Multi::ReadReply(request, response, cells, rows);
}

void AsScanOfMeta(std::string_view frame) {
  pb::ScanResponse response;
  std::string_view cells = ParseReply(frame, 0, response);
  std::vector<Row> rows;
  for (const uint32_t count : response.cells_per_result()) rows.push_back(TakeRow(cells, count));
  RegionMap::FromMeta(rows).Find("k");
}

// A cell that can be read must come back the same from what we write.
void AsCell(std::string_view block) {
  const Row row = TakeRow(block, 1);
  std::string written;
  AppendCell(row.key, row.cells.front().ref(), written);
  std::string_view again = written;
  if (TakeRow(again, 1) != row) std::abort();
}

void AsRegionInfo(std::string_view bytes) {
  const std::string value(bytes);
  RegionMap::FromMeta({{"r", {{"info", "regioninfo", "PBUF" + value}, {"info", "server", value}}}});
}

}  // namespace
}  // namespace calllog::rpc

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace rpc = calllog::rpc;
  for (const auto read : {rpc::AsMultiReply, rpc::AsScanOfMeta, rpc::AsCell, rpc::AsRegionInfo}) {
    try {
      read({reinterpret_cast<const char*>(data), size});
    } catch (const calllog::Error& refusal) {
      if (*refusal.what() == '\0') std::abort();
    }
  }
  return 0;
}
