#include "consumer/replay.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/file_status.h"
#include "cli/input_options.h"
#include "cli/shared_options.h"
#include "record/time_text.h"

namespace calllog::cli {
namespace {

class ReplayCommand : public Command {
 public:
  ReplayCommand() {
    settings_.table.store.location = kDefaultStore;
    settings_.table.store.timeout = kLongJobTimeout;
  }

  About about() const override {
    return {"replay", "Store the calls of files, of a topic's range, or of dead letters",
            "calllog replay --format asterisk Master.csv older.csv.gz"};
  }

  void Declare(Options& options) override {
    options.Positionals("FILE",
                        "Plain or gzip files, folders, or patterns in quotes; - is standard input",
                        settings_.files);
    DeclareSingleRun(options, "dry-run", "Show how the input is read, and write nothing", dry_run_);
    DeclareSingleRun(
        options, "check",
        "Count what the table holds of the input, print what it lacks, and write nothing", check_);
    DeclareSingleRun(options, "dead-letters", "The input is dead letters", settings_.dead_letters);
    // A service's config may also be given to a single run.
    options.FlagsOnlyIf(single_run_, [&] {
      options.Flag("follow", "Wait for more lines and files, as ship does", settings_.follow)
          .PerCommand();
      options
          .Text("state", "FILE",
                "Keep the position here, and go on from it [with --follow, calllog-replay.json]",
                settings_.state)
          .PerCommand();
    });
    options
        .Text("bulk", "FOLDER",
              "Write HFiles into this folder or webhdfs:// URL, and have HBase load them",
              settings_.bulk.folder)
        .CommandLineOnly();
    options
        .Flag("allow-replicated", "Bulk-load even into a replicated table",
              settings_.bulk.allow_replicated)
        .CommandLineOnly();
    options.Text("dead-letter-file", "FILE",
                 "The file for rejected records [calllog-rejected.jsonl]",
                 settings_.dead_letter_file);
    TopicRange& range = settings_.range;
    DeclareKafka(options, settings_.kafka, range.topic);
    options.Text("since", "TIME", "Read from this Kafka timestamp, in the table's zone", since_)
        .CommandLineOnly();
    options.Text("until", "TIME", "Read to the end of this year, month, day or time", until_)
        .CommandLineOnly();
    options.Integer("partition", "Only this partition", range.partition, 0, INT32_MAX)
        .CommandLineOnly();
    options.Integer("from-offset", "The first offset to read", range.from_offset, 0, INT64_MAX)
        .CommandLineOnly();
    options.Integer("to-offset", "The last offset to read", range.to_offset, 0, INT64_MAX)
        .CommandLineOnly();
    DeclareTable(options, settings_.table);
    // A dead letter holds its own settings. Those meant for new input would misread it.
    options.FlagsOnlyIf(settings_.dead_letters, [&] { DeclareInput(options, settings_.input); });
    DeclareWriting(options, settings_.batch, settings_.rate, shutdown_timeout_);
  }

  ExitStatus Run() override {
    settings_.timestamps = ParsePeriod(since_, until_);
    if (settings_.follow && settings_.state.empty()) settings_.state = "calllog-replay.json";
    CheckSource();
    const SignalStop stop(shutdown_timeout_);
    return check_ ? RunCheck(stop) : RunReplay(stop);
  }

 private:
  void DeclareSingleRun(Options& options, std::string name, std::string help, bool& target) {
    Option& flag = options.Flag(std::move(name), std::move(help), target);
    flag.CommandLineOnly();
    flag.set = [this, &target, set = flag.set](const std::string& text) {
      set(text);
      single_run_ |= target;
    };
  }

  ExitStatus RunReplay(const Stop& stop) const {
    const auto start = Clock::now();
    const ReplaySummary summary = dry_run_ ? DryRun(settings_, stop) : Replay(settings_, stop);
    std::string rejected;
    if (summary.rejected > 0) {
      rejected = "; rejected " + Counted(summary.rejected, "record");
      if (!dry_run_) rejected += ", kept in " + summary.dead_letter_file;
    }
    log::Info("{} {} in {:.1f} s{}", Counted(summary.written, "record"),
              dry_run_ ? "would be written" : "written", Seconds(Clock::now() - start), rejected);
    NoteErased(summary.erased);
    return StatusAfter(summary.findings, summary.rejected, settings_.follow);
  }

  ExitStatus RunCheck(const Stop& stop) const {
    Output missing;
    const CheckSummary summary = CheckInput(settings_, missing, stop);
    for (const std::string& line : Tabulate(summary.accounts)) log::Info("{}", line);
    const Account total = TotalOf(summary.accounts);
    return StatusAfter(summary.findings, total.missing + total.rejected, /*follow=*/false);
  }

  void CheckSource() const {
    const TopicRange& range = settings_.range;
    const bool by_offset = range.from_offset || range.to_offset;
    if (settings_.files.empty() && range.topic.empty()) {
      throw UsageError("name files to replay (- is standard input), or give --brokers and --topic");
    }
    if (!settings_.files.empty() &&
        (by_offset || range.partition || settings_.timestamps != Period())) {
      throw UsageError("--since, --until, --partition and offsets apply to a topic, not to files");
    }
    if (dry_run_ && check_) throw UsageError("give --dry-run or --check, but not both");
    if (!settings_.state.empty() && (settings_.files.empty() || single_run_)) {
      throw UsageError(
          "--follow and --state are for log files, and not for a topic, --dry-run, --check or "
          "--dead-letters");
    }
    if (!settings_.bulk.folder.empty() && !settings_.state.empty()) {
      throw UsageError("--bulk reads its input once; leave --follow and --state out");
    }
    if (range.from_offset.value_or(0) > range.to_offset.value_or(INT64_MAX)) {
      throw UsageError("--from-offset is past --to-offset");
    }
  }

  ReplaySettings settings_;
  bool dry_run_ = false;
  bool check_ = false;
  bool single_run_ = false;
  std::string since_;
  std::string until_;
  Millis shutdown_timeout_ = kDefaultShutdownTimeout;
};

}  // namespace

std::unique_ptr<Command> MakeReplay() { return std::make_unique<ReplayCommand>(); }

}  // namespace calllog::cli
