#include "consumer/status_server.h"

#include <httplib.h>

#include "base/http_server.h"

namespace calllog {

StatusServer::StatusServer(const Address& address, const Metrics& metrics, const Health& health) {
  const auto answer = [&](const httplib::Request& request, httplib::Response& response) {
    if (request.path == "/metrics") {
      metrics.ready.Set(health.Problems().empty() ? 1 : 0);
      response.set_content(metrics.ToText(), "text/plain; version=0.0.4");
    } else if (request.path == "/healthz") {
      response.set_content("alive\n", "text/plain");
    } else if (request.path == "/readyz") {
      const std::string problems = health.Problems();
      response.status = problems.empty() ? 200 : 503;
      response.set_content(problems.empty() ? "ready\n" : problems, "text/plain");
    } else {
      response.status = 404;
    }
  };
  server_ = std::make_unique<HttpServer>(address, /*threads=*/4, answer);
}

StatusServer::~StatusServer() = default;

}  // namespace calllog
