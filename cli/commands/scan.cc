#include "query/scan.h"

#include "cli/command.h"
#include "cli/shared_options.h"

namespace calllog::cli {
namespace {

class ScanCommand : public Command {
 public:
  About about() const override {
    return {"scan", "Print rows as they are stored, in key order",
            "calllog scan --prefix 05_ --limit 10"};
  }

  void Declare(Options& options) override {
    options.Text("prefix", "TEXT", "Only the keys that begin with this text", prefix_)
        .CommandLineOnly();
    options.Integer("limit", "Print at most this many rows", limit_, 1, UINT64_MAX)
        .CommandLineOnly();
    table_.Declare(options);
  }

  ExitStatus Run() override {
    Output output;
    PrintRows(table_.Open(CallTable::Purpose::kRead), prefix_, limit_, output);
    return ExitStatus::kDone;
  }

 private:
  TableOption table_;
  std::string prefix_;
  size_t limit_ = SIZE_MAX;
};

}  // namespace

std::unique_ptr<Command> MakeScan() { return std::make_unique<ScanCommand>(); }

}  // namespace calllog::cli
