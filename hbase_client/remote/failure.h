#pragma once

#include <string>
#include <string_view>

#include "hbase_client/schema.h"

namespace calllog {

// A gateway repeats calls inside itself and says nothing meanwhile.
inline constexpr std::string_view kCausesOfSilence =
    "a region may be offline, or HBase is overloaded or holds calls back for a quota";

inline constexpr std::string_view kRegionOffline = "a region is offline or is being moved";

// Whether the text of a Java exception says that the user lacks a right.
bool IsDenial(std::string_view message);
// Whether it says that a call was throttled or too large.
bool AsksForLess(std::string_view message);

// What went wrong in a call to a server. Its kind decides what is tried next.
struct Failure {
  enum class Kind {
    kBrokenConnection,  // the server is gone, or has closed an idle socket
    kSilence,           // the server took too long
    kHbase,             // the connection is well, and HBase may be soon
    kTooMuch,           // the call was throttled or too large, and a smaller one may pass
    kNeedsOperator,
  };

  // From the text of a Java exception, in whatever protocol it came.
  static Failure OfHbaseMessage(std::string_view message, const TableName& table);

  Kind kind;
  std::string reason;
};

}  // namespace calllog
