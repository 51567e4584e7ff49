#include "hbase_client/rpc/channel.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/big_endian.h"

namespace calllog::rpc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSimplePreamble = "HBas\0\x50"sv;
constexpr std::string_view kKerberosPreamble = "HBas\0\x51"sv;
constexpr auto kSwitchToSimple = static_cast<uint32_t>(-88);
constexpr size_t kLongestReply = size_t{256} << 20;

std::string ConnectionHeader(std::string_view service, bool with_user) {
  pb::ConnectionHeader header;
  if (with_user) header.mutable_user()->set_name(HadoopUser());
  header.set_service(std::string(service));
  header.set_codec("org.apache.hadoop.hbase.codec.KeyValueCodec");
  // A server limits the size of its replies only for a client of a known version.
  pb::Version& version = *header.mutable_version();
  version.set_version("2.3.0");
  version.set_major_number(2);
  version.set_minor_number(3);
  for (std::string* required :
       {version.mutable_url(), version.mutable_revision(), version.mutable_user(),
        version.mutable_date(), version.mutable_checksum()}) {
    *required = "calllog";
  }
  return BigEndian<uint32_t>(header.ByteSizeLong()) + header.SerializeAsString();
}

}  // namespace

std::string HadoopUser() {
  if (const char* name = std::getenv("HADOOP_USER_NAME")) return name;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : "calllog";
}

Channel::Channel(const Endpoint& endpoint, std::string_view service, Millis timeout)
    : socket_(endpoint, timeout) {
  socket_.Write(endpoint.kerberos ? kKerberosPreamble : kSimplePreamble);
  if (endpoint.kerberos) {
    sasl_.emplace(*endpoint.kerberos, endpoint.address.host);
    Authenticate();
    if (!sasl_->wraps()) sasl_.reset();
  }
  Send(ConnectionHeader(service, /*with_user=*/!endpoint.kerberos));
}

// Each challenge comes after a status. The server says nothing after the last response.
void Channel::Authenticate() {
  for (std::string challenge;;) {
    const std::string response = sasl_->Respond(challenge);
    socket_.Write(BigEndian<uint32_t>(response.size()) + response);
    if (sasl_->complete()) return;
    const uint32_t status = ReadNumber();
    const uint32_t size = ReadNumber();
    if (status == 0 && size == kSwitchToSimple) {
      throw NeedsOperator("it does not use Kerberos; leave the --kerberos options out");
    }
    challenge = ReadBytes(size);  // after a failure, the class of its exception
    if (status != 0) sasl_->ThrowRefused(ReadBytes(ReadNumber()));
  }
}

CellBlock Channel::Run(const Call& call) {
  pb::RequestHeader header;
  header.set_call_id(++calls_ & INT32_MAX);
  header.set_method(std::string(call.method));
  header.set_timeout_millis(
      static_cast<uint32_t>(std::min<int64_t>(call.timeout.count(), INT32_MAX)));
  socket_.SetTimeout(call.timeout);
  try {
    Send(RequestFrame(header, call.request, call.cells.size()));
    Send(call.cells);
  } catch (const CallFailed& failure) {
    // A server that refuses a connection or a request says why before it closes the connection.
    if (failure.kind() != Failure::Kind::kBrokenConnection) throw;
  }
  CellBlock block{Receive(FromBigEndian(Receive(4)))};
  block.start =
      block.frame.size() - ParseReply(block.frame, header.call_id(), call.response).size();
  return block;
}

void Channel::Send(std::string_view bytes) {
  if (!sasl_) {
    socket_.Write(bytes);
    return;
  }
  for (size_t at = 0; at < bytes.size(); at += sasl_->longest_message()) {
    const std::string token = sasl_->Wrap(bytes.substr(at, sasl_->longest_message()));
    socket_.Write(BigEndian<uint32_t>(token.size()) + token);
  }
}

std::string Channel::Receive(size_t size) {
  if (!sasl_ || size > kLongestReply) return ReadBytes(size);
  while (unwrapped_.size() < size) unwrapped_ += sasl_->Unwrap(ReadBytes(ReadNumber()));
  std::string bytes = unwrapped_.substr(0, size);
  unwrapped_ = unwrapped_.substr(size);
  return bytes;
}

uint32_t Channel::ReadNumber() { return FromBigEndian(ReadBytes(4)); }

std::string Channel::ReadBytes(size_t size) {
  if (size > kLongestReply) ThrowMalformed("it is longer than 256 MiB");
  std::string bytes;
  socket_.Read(size, bytes);
  return bytes;
}

}  // namespace calllog::rpc
