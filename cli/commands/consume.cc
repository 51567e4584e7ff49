#include "consumer/consume.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input_options.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class ConsumeCommand : public Command {
 public:
  About about() const override {
    return {
        "consume", "Store a Kafka topic's calls, as a member of a consumer group",
        "calllog consume --brokers localhost:9092 --store hbase://localhost:9090 --timezone UTC",
        /*service=*/true};
  }

  void Declare(Options& options) override {
    options.Flag("exit-at-end", "Exit once the partitions have been read to their end",
                 settings_.exit_at_end);
    options.Custom(
        Option::Kind::kValue, "metrics-listen", "HOST:PORT", "Serve /metrics, /healthz and /readyz",
        [this](const std::string& text) { settings_.metrics_listen = Address::Parse(text); });
    options.Text("dead-letter-topic", "NAME", "The topic for rejected records [TOPIC.dead-letters]",
                 settings_.dead_letter_topic);
    options.Text("dead-letter-file", "FILE", "Keep rejected records in this file instead",
                 settings_.dead_letter_file);
    DeclareKafka(options, settings_.kafka, settings_.topic);
    options.Text("group", "NAME", "The consumer group", settings_.group);
    DeclareTable(options, settings_.table);
    DeclareInput(options, settings_.input);
    DeclareWriting(options, settings_.batch, settings_.rate, shutdown_timeout_);
  }

  ExitStatus Run() override {
    if (settings_.table.store.location.empty()) {
      throw UsageError(
          "consume moves a group's offsets, so it has no default store; give --store "
          "hbase://HOST:PORT, or a folder");
    }
    const SignalStop stop(shutdown_timeout_);
    const ConsumeSummary summary = Consume(settings_, stop);
    log::Info("{} written, and {}; all offsets are committed", Counted(summary.written, "record"),
              Counted(summary.dead_letters, "dead letter"));
    NoteErased(summary.erased);
    const bool findings = summary.dead_letters > 0 || summary.lost_offsets > 0;
    return findings && !stop.requested() ? ExitStatus::kDoneWithFindings : ExitStatus::kDone;
  }

 private:
  ConsumeSettings settings_;
  Millis shutdown_timeout_ = kDefaultShutdownTimeout;
};

}  // namespace

std::unique_ptr<Command> MakeConsume() { return std::make_unique<ConsumeCommand>(); }

}  // namespace calllog::cli
