#include "query/export.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "maintenance/bulk_export.h"

namespace calllog::cli {
namespace {

class ExportCommand : public Command {
 public:
  About about() const override {
    return {"export", "Write each record once, as CSV that replay reads, or as HFiles",
            "calllog export --from 2018 --to 2018 | gzip > 2018.csv.gz"};
  }

  void Declare(Options& options) override {
    period_.Declare(options);
    options
        .Text("out", "DIR", "Write a gzip file for each day, as DIR/day=2024-03-05/calls.csv.gz",
              out_)
        .PerCommand();
    options.Text("hfiles", "DIR", "Write the rows as HFiles, and print how to load them", hfiles_)
        .CommandLineOnly();
    table_.DeclareForScan(options);
  }

  ExitStatus Run() override {
    if (!out_.empty() && !hfiles_.empty()) throw UsageError("give --out or --hfiles, not both");
    hfiles_.empty() ? ExportText() : ExportRows();
    return ExitStatus::kDone;
  }

 private:
  void ExportText() {
    const Period period = period_.period();
    std::optional<SignalStop> stop;  // lets it remove its unfinished files
    if (!out_.empty()) stop.emplace(kDefaultShutdownTimeout);
    CallTable& table = table_.Open(CallTable::Purpose::kRead);
    Output output;
    const uint64_t records =
        stop ? ExportDays(table, period, out_, *stop) : Export(table, period, output);
    log::Info("exported {}", Counted(records, "record"));
  }

  void ExportRows() {
    const Period period = period_.period();
    const SignalStop stop(kDefaultShutdownTimeout);
    CallTable& table = table_.Open(CallTable::Purpose::kCheck);
    if (!table.zone_known()) throw UsageError("the table shows no layout, so give its --timezone");
    const uint64_t rows = ExportHFiles(table, period, hfiles_, stop);
    log::Info("exported {}; these commands check the target's layout and load them:",
              Counted(rows, "row"));
    Output output;
    output.Write(LoadCommands(table, table_.settings.name, hfiles_));
    output.Flush();
  }

  TableOption table_;
  PeriodOption period_;
  std::string out_;
  std::string hfiles_;
};

}  // namespace

std::unique_ptr<Command> MakeExport() { return std::make_unique<ExportCommand>(); }

}  // namespace calllog::cli
