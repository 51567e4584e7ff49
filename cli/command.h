#pragma once

#include <memory>
#include <string_view>

#include "cli/options.h"

namespace calllog::cli {

enum class ExitStatus {
  kDone = 0,
  kFailed = 1,
  kWrongUsage = 2,
  kDoneWithFindings = 3,  // records were rejected, or faults were found
};

class Command {
 public:
  struct About {
    std::string_view name;
    std::string_view summary;
    std::string_view example;
    bool service = false;  // its log lines carry the time
  };

  virtual ~Command() = default;

  virtual About about() const = 0;
  virtual void Declare(Options& options) = 0;
  // After the options have been set.
  virtual ExitStatus Run() = 0;
};

// One file each, in cli/commands.
std::unique_ptr<Command> MakeConsume();
std::unique_ptr<Command> MakeDemo();
std::unique_ptr<Command> MakeExport();
std::unique_ptr<Command> MakeFormats();
std::unique_ptr<Command> MakeGenerate();
std::unique_ptr<Command> MakeInit();
std::unique_ptr<Command> MakePurge();
std::unique_ptr<Command> MakeQuery();
std::unique_ptr<Command> MakeReplay();
std::unique_ptr<Command> MakeReport();
std::unique_ptr<Command> MakeScan();
std::unique_ptr<Command> MakeServe();
std::unique_ptr<Command> MakeShip();
std::unique_ptr<Command> MakeUpgrade();
std::unique_ptr<Command> MakeVerify();

}  // namespace calllog::cli
