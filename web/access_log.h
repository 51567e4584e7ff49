#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/http_server.h"
#include "web/json.h"

namespace calllog::web {

// Who looked at what: a JSON object for each request, without any secret. For any number of
// threads.
class AccessLog {
 public:
  // With an empty path, the entries go into the program's log.
  explicit AccessLog(std::string path);

  static Json EntryFor(const httplib::Request& request, const std::string& user);

  // Throws Error if the entry cannot be kept.
  void Write(const Json& entry, int status, std::string_view outcome);

 private:
  const std::string path_;
  std::mutex mutex_;
  std::optional<File> file_;
};

}  // namespace calllog::web
