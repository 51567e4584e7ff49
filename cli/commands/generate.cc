#include <fcntl.h>

#include "base/output.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "generator/generator.h"

namespace calllog::cli {
namespace {

class GenerateCommand : public Command {
 public:
  About about() const override {
    return {"generate", "Print made-up calls",
            "calllog generate --count 1000 --seed 7 --realistic --out calls.csv"};
  }

  void Declare(Options& options) override {
    options.Integer("count", "How many calls to make [one each --interval, without end]",
                    settings_.count, 0, UINT64_MAX);
    options.Duration("interval", "The time between calls, when there is no --count",
                     settings_.interval);
    options.Integer("seed", "The same seed gives the same calls [1]", settings_.seed, 0,
                    UINT64_MAX);
    options.Integer("subscribers", "How many fictional numbers to use [20]", settings_.subscribers,
                    2, GeneratorSettings::kMostSubscribers);
    contacts_.Declare(options, "Take the numbers from this file instead");
    options.Flag("realistic", "Imitate real traffic, with heavy callers and redials, in time order",
                 settings_.realistic);
    period_.Declare(options);
    options.Text("out", "FILE", "Append to this file, and print nothing", out_).PerCommand();
  }

  ExitStatus Run() override {
    const SignalStop stop(Millis(1000));
    settings_.period = period_.period();
    for (const auto& [number, name] : contacts_.Read(stop)) settings_.numbers.push_back(number);
    Generator generator(settings_);
    Output output(out_.empty() ? File::StandardOutput()
                               : File(out_, O_WRONLY | O_CREAT | O_APPEND));
    generator.WriteTo(output, stop);
    return ExitStatus::kDone;
  }

 private:
  GeneratorSettings settings_;
  ContactsOption contacts_;
  PeriodOption period_{"2018", "2018"};
  std::string out_;
};

}  // namespace

std::unique_ptr<Command> MakeGenerate() { return std::make_unique<GenerateCommand>(); }

}  // namespace calllog::cli
