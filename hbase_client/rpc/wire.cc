#include "hbase_client/rpc/wire.h"

#include <algorithm>

#include "base/big_endian.h"
#include "base/text.h"
#include "base/varint.h"

namespace calllog::rpc {
namespace {

// What ends a cell's key: the latest timestamp, and the type of a put.
constexpr std::string_view kKeyEnd = "\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x04";
constexpr size_t kLeastCellBytes = 4 + 4 + 4 + 2 + 1 + kKeyEnd.size();

std::string_view Take(std::string_view& in, size_t size) {
  if (size > in.size()) ThrowMalformed("a cell is cut off");
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

uint32_t TakeLength(std::string_view& in, size_t width) { return FromBigEndian(Take(in, width)); }

void TakeMessage(std::string_view& in, Message& message) {
  std::string_view bytes;
  if (!TakeSized(in, bytes) ||
      !message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    ThrowMalformed("a message cannot be read");
  }
}

// The text of an exception is its stack trace, which begins with its class, or only its message.
std::string Summary(const pb::Pair& exception) {
  std::string_view text = exception.value();
  text = text.substr(0, text.find("\n\tat "));
  if (Consume(text, exception.name())) Consume(text, ": ");
  return exception.name() + ": " + std::string(text);
}

}  // namespace

RemoteException::RemoteException(const pb::Pair& sent) : Error("{}", Summary(sent)) {}

bool RemoteException::Is(std::string_view class_name) const {
  return std::string_view(what()).contains(class_name);
}

void ThrowMalformed(std::string_view what) {
  throw CallFailed(Failure::Kind::kBrokenConnection,
                   fmt::format("its reply is malformed: {}", what));
}

std::string RequestFrame(pb::RequestHeader header, const Message& request, size_t cell_bytes) {
  header.set_with_request(true);
  if (cell_bytes > 0) header.mutable_cell_bytes()->set_value(cell_bytes);
  std::string messages;
  AppendSized(header.SerializeAsString(), messages);
  AppendSized(request.SerializeAsString(), messages);
  return BigEndian<uint32_t>(messages.size() + cell_bytes) + messages;
}

std::string_view ParseReply(std::string_view frame, uint32_t call_id, Message& response) {
  pb::ResponseHeader header;
  TakeMessage(frame, header);
  // An exception that ends the connection belongs to no call.
  if (header.has_exception()) throw RemoteException(header.exception());
  if (header.call_id() != call_id) ThrowMalformed("it belongs to another call");
  TakeMessage(frame, response);
  if (header.cell_bytes().value() != frame.size()) ThrowMalformed("its cells have another length");
  return frame;
}

void AppendCell(std::string_view row, const CellRef& cell, std::string& block) {
  const size_t key =
      2 + row.size() + 1 + cell.family.size() + cell.qualifier.size() + kKeyEnd.size();
  AppendBigEndian<uint32_t>(4 + 4 + key + cell.value.size(), block);
  AppendBigEndian<uint32_t>(key, block);
  AppendBigEndian<uint32_t>(cell.value.size(), block);
  AppendBigEndian<uint16_t>(row.size(), block);
  block += row;
  AppendBigEndian<uint8_t>(cell.family.size(), block);
  block.append(cell.family).append(cell.qualifier).append(kKeyEnd).append(cell.value);
}

Row TakeRow(std::string_view& block, size_t cells) {
  if (cells > block.size() / kLeastCellBytes) ThrowMalformed("cells are missing");
  Row row;
  row.cells.reserve(cells);
  while (row.cells.size() < cells) {
    std::string_view cell = Take(block, TakeLength(block, 4));
    const uint32_t key_size = TakeLength(cell, 4);
    const uint32_t value_size = TakeLength(cell, 4);
    std::string_view key = Take(cell, key_size);
    const std::string_view row_key = Take(key, TakeLength(key, 2));
    const std::string_view family = Take(key, TakeLength(key, 1));
    const std::string_view qualifier = Take(key, key.size() - kKeyEnd.size());
    if (row.cells.empty()) row.key = row_key;
    if (row.key != row_key) ThrowMalformed("a result has cells of two rows");
    row.cells.push_back(
        {std::string(family), std::string(qualifier), std::string(Take(cell, value_size))});
  }
  return row;
}

}  // namespace calllog::rpc
