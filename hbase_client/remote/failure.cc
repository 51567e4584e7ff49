#include "hbase_client/remote/failure.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <utility>

#include "base/text.h"

namespace calllog {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kLastingCauses = {{
    {"TableNotFoundException", "the table does not exist"},
    {"NoSuchColumnFamilyException", "the table lacks a column family"},
    {"NamespaceNotFoundException",
     "the namespace does not exist, and creating it takes the global right ADMIN"},
    {"Read-only mode", "the gateway is read-only"},
    {"SpaceLimitingException", "the table is over its space quota"},
    {"FailedSanityCheckException", "HBase refuses a row"},
    {"KeyValue size too large", "HBase refuses a cell's size"},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTooMuch = {{
    {"RpcThrottlingException", "HBase throttles calls for a quota"},
    {"RequestTooBigException", "HBase refuses a call's size"},
    {"Rejecting large batch", "HBase refuses so many rows in a call"},
}};

// The word after the first of `labels` that the message has.
std::string_view After(std::string_view message, std::initializer_list<std::string_view> labels) {
  for (const std::string_view label : labels) {
    if (const size_t at = message.find(label); at != std::string_view::npos) {
      const std::string_view rest = message.substr(at + label.size());
      return rest.substr(0, rest.find_first_of(",') \n"));
    }
  }
  return "";
}

// HBase writes either "for user 'ann' (table=ns:t, action=READ)", or "(user=ann, scope=ns:t,
// family=f1, action=WRITE)".
std::string DescribeDenial(std::string_view message) {
  const std::string_view right = After(message, {"action="});
  if (right.empty()) return "HBase denies access";
  const std::string_view scope = After(message, {"scope=", "table="});
  return fmt::format("HBase denies {} the right {} on {}", After(message, {"user=", "user '"}),
                     right, scope.empty() ? "the cluster" : scope);
}

std::optional<std::string_view> CauseIn(std::string_view message, const auto& causes) {
  for (const auto& [sign, cause] : causes) {
    if (message.contains(sign)) return cause;
  }
  return std::nullopt;
}

}  // namespace

bool IsDenial(std::string_view message) {
  return message.contains("AccessDeniedException") || message.contains("Insufficient permissions");
}

bool AsksForLess(std::string_view message) { return CauseIn(message, kTooMuch).has_value(); }

// The reply's canRetry flag is true for every failed batch, so only the text tells causes apart.
Failure Failure::OfHbaseMessage(std::string_view message, const TableName& table) {
  if (IsDenial(message)) return {Kind::kNeedsOperator, DescribeDenial(message)};
  if (const auto cause = CauseIn(message, kTooMuch)) return {Kind::kTooMuch, std::string(*cause)};
  if (const auto cause = CauseIn(message, kLastingCauses)) {
    return {Kind::kNeedsOperator, std::string(*cause)};
  }
  // An exception raised in the gateway shows without its class: for these, as the table's name.
  const std::string name = table.ToString();
  if (message == name || message.contains(": " + name + ": ")) {
    return {Kind::kNeedsOperator, "the table does not exist"};
  }
  if (message.contains("TableNotEnabledException") || message.contains(" is disabled")) {
    return {Kind::kHbase, "the table is disabled"};
  }
  if (message.contains("NotServingRegionException") || message.contains("RegionMovedException") ||
      message.contains("RegionOpeningException")) {
    return {Kind::kHbase, std::string(kRegionOffline)};
  }
  return {Kind::kHbase,
          fmt::format("HBase failed: {:.300}", message.substr(0, message.find('\n')))};
}

}  // namespace calllog
