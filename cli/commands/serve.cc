#include "web/serve.h"

#include "cli/command.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class ServeCommand : public Command {
 public:
  ServeCommand() {
    settings_.table.store.location = kDefaultStore;
    settings_.table.store.timeout = Millis(5000);  // somebody is waiting for each answer
  }

  About about() const override {
    return {"serve", "Show calls and the report on a web page, and as JSON",
            "calllog serve --listen 127.0.0.1:8080 --report report.db", /*service=*/true};
  }

  void Declare(Options& options) override {
    options.Text("listen", "HOST:PORT",
                 "Where to listen; any address but loopback needs --users or --token",
                 settings_.listen);
    options.Text("users", "FILE", "A file with a user's name and token on each line",
                 settings_.users_file);
    DeclareSecret(options, "token", "One token for all clients", settings_.token);
    options.Text("access-log", "FILE", "Where to record who looked at what [the log]",
                 settings_.access_log);
    options.Text("report", "FILE", "The report to show; a new one is used at once",
                 settings_.report);
    DeclareTable(options, settings_.table);
  }

  ExitStatus Run() override {
    const SignalStop stop(kDefaultShutdownTimeout);
    web::Serve(settings_, stop);
    return ExitStatus::kDone;
  }

 private:
  web::ServeSettings settings_;
};

}  // namespace

std::unique_ptr<Command> MakeServe() { return std::make_unique<ServeCommand>(); }

}  // namespace calllog::cli
