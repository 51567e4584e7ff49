#include <array>
#include <csignal>
#include <cstdio>
#include <exception>

#include "base/log.h"
#include "cli/command_line.h"
#include "hbase_client/shell.h"

namespace calllog::cli {
namespace {

ExitStatus Fail(const std::exception& error, ExitStatus status) {
  log::Write(log::Level::kError, error.what());
  return status;
}

ExitStatus Main(int count, char** arguments) {
  // A closed socket and a file's size limit are errors to handle, not reasons to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const std::array commands = {MakeDemo(),     MakeInit(),    MakeConsume(), MakeReplay(),
                                 MakeQuery(),    MakeScan(),    MakeExport(),  MakeVerify(),
                                 MakePurge(),    MakeUpgrade(), MakeReport(),  MakeServe(),
                                 MakeGenerate(), MakeShip(),    MakeFormats()};
    Command* command =
        ParseCommandLine(commands, {arguments + 1, arguments + count}, CALLLOG_VERSION);
    return command != nullptr ? command->Run() : ExitStatus::kDone;
  } catch (const UsageError& error) {
    return Fail(error, ExitStatus::kWrongUsage);
  } catch (const NeedsShell& error) {
    Fail(error, ExitStatus::kFailed);
    std::fputs(error.commands().c_str(), stderr);
    return ExitStatus::kFailed;
  } catch (const std::exception& error) {
    return Fail(error, ExitStatus::kFailed);
  }
}

}  // namespace
}  // namespace calllog::cli

int main(int count, char** arguments) {
  return static_cast<int>(calllog::cli::Main(count, arguments));
}
