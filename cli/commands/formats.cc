#include "base/output.h"
#include "cli/command.h"
#include "record/format.h"

namespace calllog::cli {
namespace {

class FormatsCommand : public Command {
 public:
  About about() const override {
    return {"formats", "List the built-in input formats, or print one to copy and change",
            "calllog formats asterisk > my-switch.toml"};
  }

  void Declare(Options& options) override {
    options.Positionals("NAME", "The format to print", names_);
  }

  ExitStatus Run() override {
    if (names_.size() > 1) throw UsageError("name one format, or none to list them");
    Output output;
    if (names_.empty()) {
      for (const std::string& name : BuiltInFormatNames()) {
        output.Write(fmt::format("{:<16}{}\n", name, LoadFormat(name).description));
      }
    } else {
      output.Write(LoadFormat(names_[0]).text);
    }
    output.Flush();
    return ExitStatus::kDone;
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<Command> MakeFormats() { return std::make_unique<FormatsCommand>(); }

}  // namespace calllog::cli
