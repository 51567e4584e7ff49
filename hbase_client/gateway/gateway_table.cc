#include "hbase_client/gateway/gateway_table.h"

#include <thrift/TApplicationException.h>
#include <thrift/transport/TTransportException.h>
#include <thrift1/thrift1_types.h>
#include <thrift2/thrift2_types.h>

#include <utility>

#include "hbase_client/gateway/dial.h"
#include "hbase_client/gateway/http_transport.h"
#include "hbase_client/remote/remote_table.h"

namespace calllog {
namespace {

using apache::thrift::transport::TTransportException;
using Kind = Failure::Kind;

Failure ClassifyGatewayError(const std::exception_ptr& exception, const TableName& table) {
  try {
    std::rethrow_exception(exception);
  } catch (const NeedsOperator& error) {
    return {Kind::kNeedsOperator, error.what()};
  } catch (const RequestTooLarge& error) {
    return {Kind::kTooMuch, error.what()};
  } catch (const Unavailable& error) {
    return {Kind::kBrokenConnection, error.what()};
  } catch (const thrift1::IoError& error) {
    return Failure::OfHbaseMessage(error.message, table);
  } catch (const thrift1::IllegalArgument& error) {
    return Failure::OfHbaseMessage(error.message, table);
  } catch (const thrift2::IoError& error) {
    return Failure::OfHbaseMessage(error.message, table);
  } catch (const apache::thrift::TApplicationException& error) {
    // Also the answer of a gateway that cannot reach HBase, so it does not prove a bad request.
    return {Kind::kHbase, fmt::format("{} (the gateway's log has the reason)", error.what())};
  } catch (const TTransportException& error) {
    switch (error.getType()) {
      case TTransportException::TIMED_OUT:
        return {Kind::kSilence, fmt::format("no answer in time; {}", kCausesOfSilence)};
      case TTransportException::END_OF_FILE:
        return {Kind::kBrokenConnection, "the gateway closed the connection"};
      case TTransportException::NOT_OPEN:
        return {Kind::kBrokenConnection,
                fmt::format("{}; is HBase's Thrift gateway running there?", error.what())};
      default: return {Kind::kBrokenConnection, error.what()};
    }
  } catch (const apache::thrift::TException& error) {
    return {Kind::kBrokenConnection, error.what()};
  }
}

}  // namespace

std::unique_ptr<Table> OpenGatewayTable(const std::vector<Endpoint>& endpoints,
                                        const TableName& name, bool fsync, Retrier& retrier) {
  Backend backend{
      .classify = [name](const auto& exception) { return ClassifyGatewayError(exception, name); }};
  for (const Endpoint& endpoint : endpoints) {
    backend.servers.push_back({endpoint.Url(), [endpoint, name] { return Dial(endpoint, name); }});
  }
  return std::make_unique<RemoteTable>(std::move(backend), fsync, retrier);
}

}  // namespace calllog
