#include "maintenance/upgrade.h"

#include "base/log.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "maintenance/verify.h"

namespace calllog::cli {
namespace {

class UpgradeCommand : public Command {
 public:
  About about() const override {
    return {"upgrade", "Add the time view to a table that has none",
            "calllog upgrade --store hbase://localhost:9090"};
  }

  void Declare(Options& options) override {
    options.Duration("grace", "How long a running writer gets to finish a call's rows", grace_);
    table_.DeclareForScan(options);
  }

  ExitStatus Run() override {
    if (table_.settings.layout.time_view == false) {
      throw UsageError("upgrade adds the time view, so it contradicts --time-view off");
    }
    table_.settings.layout.time_view.reset();
    CallTable& table = table_.Open(CallTable::Purpose::kRepair);
    if (table.time_view() != TimeView::kReady) {
      log::Info("{}", Upgrade(table, grace_).Summary(/*repaired=*/true));
    }
    log::Info("{} has its time view", table_.settings.Shown());
    return ExitStatus::kDone;
  }

 private:
  TableOption table_;
  Millis grace_ = VerifySettings().grace;
};

}  // namespace

std::unique_ptr<Command> MakeUpgrade() { return std::make_unique<UpgradeCommand>(); }

}  // namespace calllog::cli
