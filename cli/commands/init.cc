#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class InitCommand : public Command {
 public:
  About about() const override {
    return {"init", "Create the table, unless it exists",
            "calllog init --store hbase://localhost:9090 --timezone Asia/Shanghai"};
  }

  void Declare(Options& options) override {
    options.Flag("print-ddl", "Only print the HBase shell commands that create it", print_ddl_)
        .CommandLineOnly();
    options
        .Text("rules-from", "TABLE", "Copy the erasure rules of this table in the same store",
              rules_from_)
        .CommandLineOnly();
    table_.Declare(options);
  }

  ExitStatus Run() override {
    if (print_ddl_) {
      Output output;
      output.Write(CreationCommands(table_.settings));
      output.Flush();
      return ExitStatus::kDone;
    }
    CallTable& table = table_.Open(CallTable::Purpose::kWrite);
    const Layout& layout = table.layout();
    log::Info("{} {}: {} regions, {}, {} cells, {}, {}{}", table.created() ? "created" : "found",
              table_.settings.Shown(), layout.buckets, layout.zone.name(), Name(layout.cells),
              layout.country.empty() ? "no country" : "country " + layout.country,
              table.time_view() == TimeView::kReady ? "with a time view" : "without a time view",
              table.inherited() ? " (inherited: it shows no layout of its own)" : "");
    if (!rules_from_.empty()) CopyRulesInto(table);
    return ExitStatus::kDone;
  }

 private:
  void CopyRulesInto(CallTable& table) const {
    TableOption other;
    other.settings = {.store = table_.settings.store,
                      .name = TableName(rules_from_),
                      .layout = {.zone = table.layout().zone}};
    CallTable& source = other.Open(CallTable::Purpose::kRead);
    if (source.layout().country != table.layout().country) {
      throw UsageError(
          "the two tables spell numbers differently, so the rules of {} would not fit; purge those "
          "numbers again in the new table",
          rules_from_);
    }
    std::vector<ErasureRule> rules = source.erasure_rules()->all();
    std::erase_if(rules, [](const ErasureRule& rule) { return !rule.lasting; });
    table.PutErasureRules(rules);
    log::Info("copied {}", Counted(rules.size(), "erasure rule"));
  }

  std::string rules_from_;
  TableOption table_;
  bool print_ddl_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInit() { return std::make_unique<InitCommand>(); }

}  // namespace calllog::cli
