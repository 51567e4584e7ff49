#include "web/serve.h"

#include <httplib.h>
#include <malloc.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <nlohmann/json.hpp>

#include "base/embedded_files.h"
#include "base/http_server.h"
#include "base/log.h"
#include "base/text.h"
#include "web/access_log.h"
#include "web/api.h"
#include "web/authenticator.h"
#include "web/json.h"

namespace calllog {

const EmbeddedFiles& PageFiles();

namespace web {
namespace {

using httplib::Request;
using httplib::Response;

constexpr size_t kThreads = Api::kMostCostlyRequests + 16;
constexpr const char* kJson = "application/json";

void SetGuardHeaders(Response& response) {
  response.headers = {
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
       "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-store"}};
}

std::string AsHtml(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += std::string_view("<>&").contains(c) ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return html;
}

// A person who has followed a link gets a page, and a program gets JSON.
void Refuse(const Request& request, Response& response, int status, std::string_view message) {
  response.status = status;
  response.headers.erase("Content-Disposition");
  if (!request.get_header_value("Accept").starts_with("text/html")) {
    response.set_content(DumpJson(Json{{"error", message}}), kJson);
    return;
  }
  const std::string_view next_step =
      status == 401 ? "Reload this page to sign in." : "Go back, and try again.";
  response.set_content(
      fmt::format(fmt::runtime(PageFiles().at("refusal.html")), AsHtml(message), next_step),
      "text/html; charset=utf-8");
}

bool SendPageFile(const std::string& path, Response& response) {
  static const std::map<std::string, std::string> kTypes = {{".html", "text/html"},
                                                            {".css", "text/css"},
                                                            {".js", "text/javascript"},
                                                            {".svg", "image/svg+xml"}};
  const auto file =
      PageFiles().find(path == "/" ? "index.html" : path.substr(path.empty() ? 0 : 1));
  if (file == PageFiles().end()) return false;
  response.set_content(
      file->second.data(), file->second.size(),
      kTypes.at(std::filesystem::path(file->first).extension()) + "; charset=utf-8");
  return true;
}

// Such as calls_+493023125001_2018-03.csv.
std::string DownloadName(const Request& request) {
  std::string name = "calls";
  for (const char* part : {"number", "period", "from", "to"}) {
    if (request.has_param(part)) name += '_' + request.get_param_value(part).substr(0, 64);
  }
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '+'; }, '-');
  return name + ".csv";
}

Users UsersOf(const ServeSettings& settings) {
  Users users = settings.users_file.empty() ? Users() : ReadUsers(settings.users_file);
  if (!settings.token.empty()) users["(shared token)"] = settings.token;
  return users;
}

class Site {
 public:
  Site(const ServeSettings& settings, const Address& address)
      : authenticator_(address, UsersOf(settings)),
        access_log_(settings.access_log),
        table_(settings.table),
        api_(table_, settings.report) {
    api_.Check();
  }

  void Answer(const Request& request, Response& response) {
    const auto start = Clock::now();
    SetGuardHeaders(response);
    response.status = 200;
    if (request.path == "/healthz") {
      response.set_content("alive\n", "text/plain");
      return;
    }
    const bool to_api = answers_.contains(request.path) || request.path == kDownload;
    const std::string path = to_api ? request.path : "other";
    const auto [decision, user] = authenticator_.Check(request.get_header_value("Host"),
                                                       request.get_header_value("Authorization"));
    Json entry = AccessLog::EntryFor(request, user);
    entry["path"] = path;
    try {
      if (const char* refusal = RefuseStrangers(decision, request, response)) {
        access_log_.Write(entry, response.status, refusal);
      } else if (to_api) {
        AnswerFromApi(request, entry, response);
      } else {
        AnswerWithoutCalls(request, response);
      }
    } catch (const Error& error) {
      log::Warning("{}; no call is shown without an entry in the access log", error.what());
      Refuse(request, response, 503, "the access log cannot be written");
    }
    requests_.Add({{"path", path}, {"status", std::to_string(response.status)}}).Increment();
    const auto took = Clock::now() - start;
    seconds_.Observe(Seconds(took));
    // The small blocks that a long answer has freed would stay with its thread.
    if (took > Millis(500)) malloc_trim(0);
  }

 private:
  static constexpr std::string_view kDownload = "/api/calls.csv";
  const std::map<std::string, std::string (Api::*)(const Parameters&)> answers_ = {
      {"/api/overview", &Api::Overview},
      {"/api/search", &Api::Search},
      {"/api/number", &Api::Number},
      {"/api/calls", &Api::Calls},
      {"/api/legs", &Api::Legs}};

  // Returns the outcome for the access log, or null if the request may go on.
  static const char* RefuseStrangers(Authenticator::Decision decision, const Request& request,
                                     Response& response) {
    using enum Authenticator::Decision;
    if (decision == kWrongHost) {
      Refuse(request, response, 403,
             "without --users or --token, only localhost and 127.0.0.1 are served");
      return "wrong host";
    }
    if (decision != kAdmitted) {
      response.set_header("WWW-Authenticate", R"(Basic realm="calllog", charset="UTF-8")");
      Refuse(request, response, 401,
             "the token is missing or wrong; give it as the password, or as a bearer token");
      return decision == kNoToken ? "no token" : "wrong token";
    }
    if (request.get_header_value("Sec-Fetch-Site") != "cross-site" || request.path == "/")
      return nullptr;
    Refuse(request, response, 403, "other sites may not ask");
    return "other site";
  }

  void AnswerWithoutCalls(const Request& request, Response& response) {
    if (request.path == "/metrics") {
      store_up_.Set(api_.store_is_up() ? 1 : 0);
      response.set_content(prometheus::TextSerializer().Serialize(registry_.Collect()),
                           "text/plain; version=0.0.4");
    } else if (!SendPageFile(request.path, response)) {
      Refuse(request, response, 404, "there is no such page");
    }
  }

  void AnswerFromApi(const Request& request, const Json& entry, Response& response) {
    std::function<void(Output&)> download;
    const char* outcome = "shown";
    try {
      if (request.path == kDownload) {
        download = api_.CallsAsCsv(request.params);
        outcome = "download begun";
      } else {
        response.set_content((api_.*answers_.at(request.path))(request.params), kJson);
      }
      if (request.path != "/api/overview") api_.NoteStoreProblem("");
    } catch (const UsageError& error) {
      Refuse(request, response, 400, error.what());
      outcome = "bad request";
    } catch (const Busy& error) {
      Refuse(request, response, 429, error.what());
      outcome = "busy";
    } catch (const std::exception& error) {
      api_.NoteStoreProblem(error.what());
      Refuse(request, response, 503, error.what());
      outcome = "store failed";
    }
    access_log_.Write(entry, response.status, outcome);
    if (!download) return;
    response.set_header("Content-Disposition",
                        fmt::format(R"(attachment; filename="{}")", DownloadName(request)));
    response.set_chunked_content_provider("text/csv; charset=utf-8",
                                          [this, download, entry](size_t, httplib::DataSink& sink) {
                                            return Send(download, entry, sink);
                                          });
  }

  // After a failure the reply lacks its last chunk, so that no client takes it for whole.
  bool Send(const std::function<void(Output&)>& download, const Json& entry,
            httplib::DataSink& sink) {
    try {
      Output output([&](std::string_view text) {
        if (!sink.write(text.data(), text.size())) throw Error("the client went away");
      });
      download(output);
      access_log_.Write(entry, 200, "download complete");
    } catch (const Error& error) {
      log::Warning("a download was cut off: {}", error.what());
      return false;
    }
    sink.done();
    return true;
  }

  const Authenticator authenticator_;
  AccessLog access_log_;
  LiveTable table_;
  Api api_;

  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& requests_ = prometheus::BuildCounter()
                                                           .Name("calllog_web_requests_total")
                                                           .Help("Requests, by path and status")
                                                           .Register(registry_);
  prometheus::Histogram& seconds_ =
      prometheus::BuildHistogram()
          .Name("calllog_web_request_seconds")
          .Help("The time until an answer begins")
          .Register(registry_)
          .Add({}, prometheus::Histogram::BucketBoundaries{0.005, 0.02, 0.1, 0.5, 2, 10});
  prometheus::Gauge& store_up_ = prometheus::BuildGauge()
                                     .Name("calllog_web_store_up")
                                     .Help("Whether the last read of the table succeeded")
                                     .Register(registry_)
                                     .Add({});
};

}  // namespace

void Serve(const ServeSettings& settings, const Stop& stop) {
  // By default each thread would keep the large blocks that it has freed, and there are many
  // threads.
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
  const Address address = Address::Parse(settings.listen);
  Site site(settings, address);
  const HttpServer server(address, kThreads, [&](const Request& request, Response& response) {
    site.Answer(request, response);
  });
  log::Info("serving http://{}/", address.ToString());
  while (!stop.requested()) stop.WaitFor(std::chrono::hours(1));
}

}  // namespace web
}  // namespace calllog
