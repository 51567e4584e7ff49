#include "web/access_log.h"

#include <cctz/time_zone.h>
#include <fcntl.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/log.h"

namespace calllog::web {
namespace {

constexpr int kAppend = O_WRONLY | O_CREAT | O_APPEND;
constexpr size_t kLongestValue = 300;

}  // namespace

AccessLog::AccessLog(std::string path) : path_(std::move(path)) {
  if (!path_.empty()) file_.emplace(path_, kAppend);
}

// A parameter that we do not know could be a token, and so could such a path.
Json AccessLog::EntryFor(const httplib::Request& request, const std::string& user) {
  Json entry = {{"user", user.empty() ? Json() : Json(user)}, {"address", request.remote_addr}};
  if (request.has_header("X-Forwarded-For"))
    entry["forwarded_for"] = request.get_header_value("X-Forwarded-For").substr(0, kLongestValue);
  for (const char* name :
       {"number", "q", "period", "from", "to", "direction", "peer", "where", "call_id"}) {
    if (request.has_param(name))
      entry[name] = request.get_param_value(name).substr(0, kLongestValue);
  }
  return entry;
}

void AccessLog::Write(const Json& entry, int status, std::string_view outcome) {
  Json line = {{"time", cctz::format("%Y-%m-%dT%H:%M:%E3SZ", std::chrono::system_clock::now(),
                                     cctz::utc_time_zone())}};
  line.update(entry);
  line.update({{"status", status}, {"outcome", outcome}});
  if (path_.empty()) {
    log::Info("access {}", DumpJson(line));
    return;
  }
  const std::lock_guard lock(mutex_);
  if (!file_ || !file_->AtItsPath()) file_.emplace(path_, kAppend);  // it was rotated
  file_->Write(DumpJson(line) + '\n');
}

}  // namespace calllog::web
