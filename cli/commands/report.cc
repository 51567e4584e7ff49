#include "report/report.h"

#include "base/output.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "record/time_text.h"
#include "report/workflow/workflow.h"

namespace calllog::cli {
namespace {

class ReportCommand : public Command {
 public:
  About about() const override {
    return {"report", "Compute totals, portraits and rankings into SQLite, and publish to MySQL",
            "calllog report --contacts names.csv --mysql mysql://calllog@db/db_telecom"};
  }

  void Declare(Options& options) override {
    Option& out = options.Text(
        "out", "FILE", "The report, which is replaced only if everything succeeds", settings_.out);
    out.PerCommand();
    out.on_command_line = &settings_.replace_any;
    options
        .Custom(Option::Kind::kValue, "as-of", "DATE",
                "Leave out the calls after this day, and count the \"last 7\" days back from it",
                [this](const std::string& day) { settings_.as_of = ParseDay(day); })
        .CommandLineOnly();
    period_.Declare(options);
    contacts_.Declare(options, "Names for numbers");
    options.Group("Workflow");
    options.Text("workflow", "FILE", "Run this workflow instead of the built-in one",
                 settings_.workflow);
    options.Flag("print-workflow", "Only print the built-in workflow", print_).CommandLineOnly();
    options
        .Text("copy-workflow", "DIR",
              "Only copy the built-in workflow into this folder, so you can change it", copy_to_)
        .CommandLineOnly();
    options.Group("Spark");
    options.Choice<EngineKind>("engine", "What runs the SQL [sqlite]", settings_.engine,
                               {{"sqlite", EngineKind::kSqlite}, {"spark", EngineKind::kSpark}});
    SparkSettings& spark = settings_.spark;
    options.Text("warehouse", "FOLDER", "Where Spark writes each table as Parquet files",
                 spark.warehouse);
    options.Custom(Option::Kind::kRepeated, "spark-arg", "ARG", "One argument for spark-submit",
                   [&spark](const std::string& word) { spark.arguments.push_back(word); });
    options.Text("day-folders", "FOLDER",
                 "Read the files of export --out, and not the table's rows", spark.day_folders);
    options.Group("MySQL");
    options.Text("mysql", "URL", "Also publish to mysql://USER@HOST[:PORT]/DATABASE",
                 settings_.mysql.url);
    DeclareSecret(options, "mysql-password", "The password of the user in the URL",
                  settings_.mysql.password);
    options.Text("mysql-ca-file", "FILE", "Require TLS, and trust these certificates",
                 settings_.mysql.ca_file);
    table_.DeclareForScan(options);
  }

  ExitStatus Run() override {
    if (print_) {
      Output output;
      for (const auto& [name, content] : BuiltInWorkflowFiles()) {
        output.Write(fmt::format("==> {} <==\n{}\n", name, content));
      }
      output.Flush();
    } else if (!copy_to_.empty()) {
      CopyBuiltInWorkflow(copy_to_);
    } else {
      Make();
    }
    return ExitStatus::kDone;
  }

 private:
  void Make() {
    const SignalStop stop(kDefaultShutdownTimeout);
    settings_.period = period_.period();
    if (settings_.engine == EngineKind::kSpark) {
      settings_.spark.Check(table_.settings.store);
    } else if (!(settings_.spark.warehouse + settings_.spark.day_folders).empty()) {
      throw UsageError("--warehouse and --day-folders need --engine spark");
    }
    CallTable& table = table_.Open(CallTable::Purpose::kRead);
    settings_.contacts = contacts_.Read(stop, table.layout().country);
    settings_.encoding = contacts_.encoding;
    calllog::MakeReport(table, settings_, stop);
  }

  ReportSettings settings_;
  TableOption table_;
  PeriodOption period_;
  ContactsOption contacts_;
  bool print_ = false;
  std::string copy_to_;
};

}  // namespace

std::unique_ptr<Command> MakeReport() { return std::make_unique<ReportCommand>(); }

}  // namespace calllog::cli
