// The bytes of HBase's RPC. Nothing here trusts a reply: what is malformed throws CallFailed.
#pragma once

#include <rpc/hbase.pb.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "hbase_client/remote/failure.h"
#include "hbase_client/row.h"

namespace calllog::rpc {

using Message = google::protobuf::MessageLite;

class CallFailed : public Error {
 public:
  CallFailed(Failure::Kind kind, std::string_view reason) : Error("{}", reason), kind_(kind) {}

  Failure::Kind kind() const { return kind_; }

 private:
  Failure::Kind kind_;
};

// An exception that HBase has sent. The text is its class and the first lines of its message.
class RemoteException : public Error {
 public:
  explicit RemoteException(const pb::Pair& sent);

  bool Is(std::string_view class_name) const;
};

[[noreturn]] void ThrowMalformed(std::string_view what);

// All of a request but its cell block, which has `cell_bytes`.
std::string RequestFrame(pb::RequestHeader header, const Message& request, size_t cell_bytes);

// Reads a reply, without its length, into `response`. Returns its cell block. Throws
// RemoteException if it holds one.
std::string_view ParseReply(std::string_view frame, uint32_t call_id, Message& response);

// Adds a put to a cell block. The server will give it its timestamp.
void AppendCell(std::string_view row, const CellRef& cell, std::string& block);

// Takes so many cells, which are of one row, off the front of a block.
Row TakeRow(std::string_view& block, size_t cells);

}  // namespace calllog::rpc
