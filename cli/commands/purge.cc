#include "maintenance/purge.h"

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "query/spellings.h"
#include "record/time_text.h"

namespace calllog::cli {
namespace {

using Purpose = CallTable::Purpose;

class PurgeCommand : public Command {
 public:
  About about() const override {
    return {"purge", "Erase the calls of a number or before a date, or delete those of a period",
            "calllog purge --before 2018-01-01 --yes"};
  }

  void Declare(Options& options) override {
    options
        .Text("before", "DATE", "Erase the calls that began before this year, month, day or time",
              before_)
        .CommandLineOnly();
    options
        .Custom(Option::Kind::kValue, "number", "NUMBER",
                "Erase the calls that this number made or received",
                [this](const std::string& number) {
                  if (number_) throw UsageError("give one number at a time");
                  number_ = number;
                })
        .CommandLineOnly();
    period_.Declare(options);
    options.Flag("yes", "Really delete the calls; without this, they are only counted", yes_)
        .CommandLineOnly();
    options.Flag("list", "Only show the erasure rules", list_).CommandLineOnly();
    options.Text("forget", "ID", "Only remove this rule", forget_).CommandLineOnly();
    table_.DeclareForScan(options);
  }

  ExitStatus Run() override {
    const bool has_target = number_ || !before_.empty() || period_.given();
    if (std::ranges::count(std::array{has_target, list_, !forget_.empty()}, true) != 1) {
      throw UsageError(
          "give --number, --before, or --from and --to; or else --list or --forget alone");
    }
    if (has_target) return PurgeCalls();
    if (list_) {
      Output output;
      output.Write(ListRules(*table_.Open(Purpose::kRead).erasure_rules()));
      output.Flush();
    } else {
      ForgetRule(table_.Open(Purpose::kDelete), forget_);
      log::Info("removed the rule {}; its calls can be written again", forget_);
    }
    return ExitStatus::kDone;
  }

 private:
  ExitStatus PurgeCalls() {
    PurgeTarget target{.period = period_.period(), .lasting = !period_.given()};
    if (!before_.empty()) {
      if (period_.given()) throw UsageError("give --before, or --from and --to, but not both");
      target.period.to = ParsePeriod(before_, "").from - 1;
      if (target.period.to < kEarliestTime) throw UsageError("no call begins before {}", before_);
    }
    CallTable& table = table_.Open(yes_ ? Purpose::kDelete : Purpose::kRead);
    if (number_) target.number = ReadTypedParty(table, *number_);
    const PurgeCounts counts = yes_ ? Purge(table, target) : CountRows(table, target);
    std::string rows = fmt::format("{} and {}", Counted(counts.caller_rows, "caller row"),
                                   Counted(counts.callee_rows, "callee row"));
    if (target.number != number_) rows += " of " + Printable(*target.number);
    log::Info("{}", yes_ ? "deleted " + rows : "would delete " + rows + "; add --yes to do so");
    if (target.lasting) {
      log::Info(
          "purge cannot reach other copies: Kafka topics, dead letters, input files, exports, "
          "reports, backups and snapshots{}",
          table.embedded() ? "" : "; HBase drops the deleted bytes at its next major compaction");
    }
    const bool partial =
        target.number && WarnOfOtherSpellings(table, {*target.number}, target.period,
                                              "to delete those calls too, purge each spelling");
    return partial ? ExitStatus::kDoneWithFindings : ExitStatus::kDone;
  }

  TableOption table_;
  std::optional<std::string> number_;
  std::string before_;
  PeriodOption period_;
  bool yes_ = false;
  bool list_ = false;
  std::string forget_;
};

}  // namespace

std::unique_ptr<Command> MakePurge() { return std::make_unique<PurgeCommand>(); }

}  // namespace calllog::cli
