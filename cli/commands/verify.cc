#include "maintenance/verify.h"

#include "base/log.h"
#include "base/output.h"
#include "cli/command.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class VerifyCommand : public Command {
 public:
  About about() const override {
    return {"verify", "Check that every call has all its rows, and that they are right",
            "calllog verify --store hbase://localhost:9090 --repair"};
  }

  void Declare(Options& options) override {
    options.Flag("repair", "Fix what is found", settings_.repair).CommandLineOnly();
    period_.Declare(options);
    options.Duration("grace", "How long a running writer gets to finish a call's rows",
                     settings_.grace);
    options
        .Choice<bool>("output", "The form of the result [table]", json_,
                      {{"table", false}, {"json", true}})
        .PerCommand();
    table_.DeclareForScan(options);
  }

  ExitStatus Run() override {
    settings_.period = period_.period();
    CallTable& table =
        table_.Open(settings_.repair ? CallTable::Purpose::kRepair : CallTable::Purpose::kCheck);
    if (!table.zone_known()) log::Warning("without --timezone, build_time_ts is not checked");
    if (table.ReadsByTime(settings_.period)) {
      log::Info(
          "a period's calls are found by their time rows; verify the whole table to find calls "
          "that lack one");
    }
    const Findings findings = Verify(table, settings_);
    Output output;
    output.Write(json_ ? findings.ToJson() : findings.ToText());
    output.Flush();
    log::Info("{}", findings.Summary(settings_.repair));
    return findings.total() == 0 ? ExitStatus::kDone : ExitStatus::kDoneWithFindings;
  }

 private:
  TableOption table_;
  PeriodOption period_;
  VerifySettings settings_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeVerify() { return std::make_unique<VerifyCommand>(); }

}  // namespace calllog::cli
