#pragma once

#include <string>

#include "base/stop.h"
#include "call_table/call_table.h"

namespace calllog::web {

struct ServeSettings {
  std::string listen = "127.0.0.1:8080";
  std::string token;       // shared by whoever has it
  std::string users_file;  // see ReadUsers
  std::string access_log;  // empty for the program's log
  std::string report = "report.db";
  TableSettings table;
};

// Serves the page and its API until the stop.
void Serve(const ServeSettings& settings, const Stop& stop);

}  // namespace calllog::web
