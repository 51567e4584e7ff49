#include "shipper/ship.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/file_status.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class ShipCommand : public Command {
 public:
  About about() const override {
    return {"ship", "Send the lines of log files to Kafka, through rotations and restarts",
            "calllog ship /var/log/switch/calls.csv --follow --brokers kafka:9092",
            /*service=*/true};
  }

  void Declare(Options& options) override {
    options.Positionals("FILE", "Plain or gzip files, folders, or patterns in quotes",
                        settings_.files);
    options.Flag("follow", "Wait for more lines, and for files that do not exist yet",
                 settings_.follow);
    options.Text("state", "FILE", "Where the position is kept", settings_.state);
    options.Text("columns", "LIST",
                 "The same --columns as for consume; they help to find and check a header",
                 settings_.columns);
    options.Duration("timeout", "How long Kafka may fail, without --follow", settings_.timeout,
                     Millis(1));
    DeclareKafka(options, settings_.kafka, settings_.topic);
  }

  ExitStatus Run() override {
    if (settings_.files.empty()) throw UsageError("name the files to ship");
    const SignalStop stop(kDefaultShutdownTimeout);
    const ShipSummary summary = Ship(settings_, stop);
    log::Info("sent {} to {}", Counted(summary.records, "line"), settings_.topic);
    return StatusAfter(summary.findings, /*faults=*/0, settings_.follow);
  }

 private:
  ShipSettings settings_;
};

}  // namespace

std::unique_ptr<Command> MakeShip() { return std::make_unique<ShipCommand>(); }

}  // namespace calllog::cli
