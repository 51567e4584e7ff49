#include "consumer/replay.h"

#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>
#include <utility>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "consumer/file_source.h"
#include "consumer/pacer.h"
#include "consumer/pipeline.h"
#include "follower/follower.h"
#include "record/call_text.h"
#include "record/file_parser.h"

namespace calllog {
namespace {

constexpr Millis kStopCheckInterval(100);
constexpr uint64_t kRejectionsShown = 10;
constexpr uint64_t kRecordsShown = 3;  // in a dry run
constexpr std::string_view kDefaultDeadLetterFile = "calllog-rejected.jsonl";

// The end of a dry run.
class Preview : public RecordSink {
 public:
  void Accept(const Record& record) override {
    if (shown_ == kRecordsShown) return;
    log::Info("record {} is read as:", ++shown_);
    for (const std::string& line : Split(Describe(record), '\n')) log::Info("{}", line);
  }

  void Reject(DeadLetter /*letter*/) override {}

 private:
  uint64_t shown_ = 0;
};

// Counts records on their way to another sink, and logs some rejections.
class Tally : public RecordSink {
 public:
  Tally(RecordSink& next, const Stop& stop) : next_(next), stop_(stop) {}
  Tally(Pipeline& pipeline, const Stop& stop)
      : next_(pipeline), pipeline_(&pipeline), stop_(stop) {}

  void BeginInput(const std::string& name) override { next_.BeginInput(name); }

  void Accept(const Record& record) override {
    ++accepted_;
    next_.Accept(record);
  }

  void Reject(DeadLetter letter) override {
    const bool new_cause = causes_.insert(letter.rejection.cause).second;
    if (++rejected_ <= kRejectionsShown || new_cause || log_again_.Due()) {
      log::Info("{}: {}", letter.origin, letter.rejection.detail);
    }
    next_.Reject(std::move(letter));
    WaitForRoom();  // a letter can be so large that a round of them would overrun the budget
  }

  // Throws Interrupted once the stop is requested.
  void WaitForRoom() {
    do {
      if (stop_.requested()) throw Interrupted();
    } while (pipeline_ != nullptr && !pipeline_->WaitForRoom(kStopCheckInterval));
  }

  uint64_t accepted() const { return accepted_; }
  uint64_t rejected() const { return rejected_; }
  uint64_t records() const { return accepted_ + rejected_; }

 private:
  RecordSink& next_;
  Pipeline* pipeline_ = nullptr;
  const Stop& stop_;
  uint64_t accepted_ = 0;
  uint64_t rejected_ = 0;
  std::set<Cause> causes_;
  Interval log_again_{Millis(60'000)};
};

// The write path, from a tally to the table and the file of dead letters.
struct Writer {
  Writer(const BatchSettings& batch, RecordWriter& table, Retrier& table_retrier, std::string file,
         const Stop& stop)
      : retrier(table_retrier),
        dead_letter_file(std::move(file)),
        pipeline(batch, table, *dead_letters, retrier, metrics),
        tally(pipeline, stop) {}

  ReplaySummary Summary(const FileFindings& findings) const {
    return {.written = static_cast<uint64_t>(metrics.written.Value()),
            .erased = static_cast<uint64_t>(metrics.erased.Value()),
            .rejected = tally.rejected(),
            .findings = findings,
            .dead_letter_file = dead_letter_file};
  }

  Retrier& retrier;
  const std::string dead_letter_file;
  const std::unique_ptr<DeadLetterSink> dead_letters = MakeDeadLetterFile(dead_letter_file);
  Metrics metrics;
  Pipeline pipeline;
  Tally tally;
};

class TableDestination : public Destination {
 public:
  TableDestination(FileParser& parser, Writer& writer, size_t rate, const Stop& stop)
      : parser_(parser), writer_(writer), pacer_(rate), stop_(stop) {}

  void Take(const std::string& file, std::span<const RawRecord> records) override {
    if (records.empty()) return;
    parser_.Begin(file, writer_.tally);
    while (!records.empty()) {
      stop_.Sleep(pacer_.Delay());
      writer_.tally.WaitForRoom();
      const size_t count = std::min(records.size(), pacer_.round_size());
      for (const RawRecord& record : records.first(count)) parser_.Parse(record);
      pacer_.Count(count);
      records = records.subspan(count);
    }
    if (writer_.tally.accepted() > 0 || std::exchange(diagnosed_, true)) return;
    log::Warning("nothing read from {} so far is a call: {}", file,
                 parser_.Diagnosis().value_or(""));
  }

  void Flush() override {
    while (!writer_.pipeline.Drain(kStopCheckInterval)) {
      if (stop_.requested() && writer_.retrier.outage()) throw Interrupted();
    }
  }

 private:
  FileParser& parser_;
  Writer& writer_;
  Pacer pacer_;
  const Stop& stop_;
  bool diagnosed_ = false;
};

// Those that it writes, and so must not take from a folder.
Paths OwnFiles(const ReplaySettings& settings) {
  Paths own = settings.state.empty() ? Paths() : FollowState::FilesOf(settings.state);
  if (!settings.dead_letter_file.empty()) own.emplace_back(settings.dead_letter_file);
  if (!settings.dead_letters) own.emplace_back(kDefaultDeadLetterFile);
  return own;
}

std::string ChooseDeadLetterFile(const ReplaySettings& settings,
                                 const std::vector<std::string>& files) {
  const auto is_input = [&](const std::string& candidate) {
    return std::filesystem::exists(candidate) &&
           std::ranges::any_of(files, [&](const std::string& file) {
             std::error_code missing;
             return std::filesystem::equivalent(file == "-" ? "/dev/stdin" : file, candidate,
                                                missing);
           });
  };
  if (!settings.dead_letter_file.empty()) {
    if (!is_input(settings.dead_letter_file)) return settings.dead_letter_file;
    throw UsageError("--dead-letter-file {} is also being read; name another",
                     settings.dead_letter_file);
  }
  std::string name(kDefaultDeadLetterFile);
  for (int number = 2; is_input(name); ++number) {
    name = fmt::format("calllog-rejected-{}.jsonl", number);
  }
  return name;
}

// A dry run needs no table, unless it must know which instants local times are.
Layout LayoutForDryRun(const ReplaySettings& settings, Retrier& retrier) {
  if (settings.table.layout.zone || settings.timestamps == Period()) {
    return settings.table.layout.Completed();
  }
  return CallTable(settings.table, CallTable::Purpose::kRead, retrier).layout();
}

// An input that is read once. What is wrong with its names shows before a table is opened.
class Input {
 public:
  explicit Input(const ReplaySettings& settings)
      : settings_(settings),
        files_(Expanded(settings.files, OwnFiles(settings))),
        bytes_(CheckFiles(files_)) {}

  std::unique_ptr<Source> Open(const Layout& layout, const Stop& stop) const {
    if (!files_.empty()) {
      return MakeFileSource(files_, bytes_, settings_.input, layout, settings_.dead_letters, stop);
    }
    TopicRange range = settings_.range;
    const auto& [since, until] = settings_.timestamps;
    if (since != kEarliestTime) range.since_millis = layout.zone.ToEpochSeconds(since) * 1000;
    if (until != kLatestTime) range.until_millis = layout.zone.ToEpochSeconds(until + 1) * 1000 - 1;
    return std::make_unique<TopicSource>(settings_.kafka, range, settings_.table.store.timeout,
                                         settings_.input, layout, settings_.dead_letters);
  }

  const std::vector<std::string>& files() const { return files_; }

  // The same whenever one machine reads this input again. A pipe is never the same.
  std::string Identity() const {
    namespace fs = std::filesystem;
    const auto is_pipe = [](const std::string& file) { return file == "-" || fs::is_fifo(file); };
    if (std::ranges::any_of(files_, is_pipe)) return std::to_string(std::random_device()());
    utsname machine{};
    uname(&machine);
    const TopicRange& range = settings_.range;
    const auto& [since, until] = settings_.timestamps;
    std::string identity =
        fmt::format("{} {} {} {} {} {} {} {}", machine.nodename, settings_.kafka.brokers,
                    range.topic, range.partition.value_or(-1), range.from_offset.value_or(0),
                    range.to_offset.value_or(-1), LongTime(since), LongTime(until));
    for (const std::string& name : settings_.files) {
      identity += '\0' + fs::weakly_canonical(fs::absolute(name)).native();
    }
    return identity;
  }

 private:
  const ReplaySettings& settings_;
  const std::vector<std::string> files_;
  const uint64_t bytes_;
};

void Pump(Source& source, Tally& tally, size_t rate, const Stop& stop) {
  Pacer pacer(rate);
  ProgressBar bar;
  for (bool more = true; more;) {
    if (rate > 0) stop.Sleep(pacer.Delay());
    tally.WaitForRoom();
    const uint64_t before = tally.records();
    more = source.Read(pacer.round_size(), tally);
    pacer.Count(tally.records() - before);
    bar.Show(tally.records(), source.done(), source.total());
  }
}

ReplaySummary ReplayOnce(const ReplaySettings& settings, const Stop& stop) {
  const Input input(settings);
  const std::string dead_letter_file = ChooseDeadLetterFile(settings, input.files());
  Retrier retrier(settings.table.store.timeout);
  CallTable table(settings.table, CallTable::Purpose::kWrite, retrier);
  const auto source = input.Open(table.layout(), stop);
  std::optional<BulkLoad> bulk;
  BatchSettings batch = settings.batch;
  if (!settings.bulk.folder.empty()) {
    bulk.emplace(table, settings.bulk, input.Identity(), retrier, stop);
    // Its writers keep up with the reader, so they would be woken for each small batch.
    batch.batch_size = std::max<size_t>(batch.batch_size, 2000);
  }
  Writer writer(batch, bulk ? static_cast<RecordWriter&>(*bulk) : table, retrier, dead_letter_file,
                stop);

  std::exception_ptr failure;
  try {
    Pump(*source, writer.tally, settings.rate, stop);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  while (!writer.pipeline.Drain(kStopCheckInterval)) {
  }
  if (bulk && stop.requested()) throw Interrupted();
  if (bulk) bulk->Flush();
  if (failure) std::rethrow_exception(failure);
  return writer.Summary(source->findings());
}

ReplaySummary ReplayFromState(const ReplaySettings& settings, const Stop& stop) {
  const Paths own = OwnFiles(settings);
  CheckFollowable(settings.files, own, settings.follow);
  const std::string dead_letter_file = ChooseDeadLetterFile(settings, settings.files);
  FollowState state(settings.state);

  Retrier retrier(settings.follow ? Retrier::kForEver
                                  : std::optional(settings.table.store.timeout));
  std::optional<CallTable> table;
  {
    const std::stop_callback cancel(stop.token(), [&] { retrier.Cancel(); });
    table.emplace(settings.table, CallTable::Purpose::kWrite, retrier);
  }
  FollowState::Positions& positions = state.OfTable(settings.table.Shown());
  if (table->created()) positions.clear();  // they are those of a table that is gone

  FileParser parser(settings.input, table->layout(), /*dead_letters=*/false);
  const Scanning scanning{settings.input.encoding, parser.parser(), settings.follow, stop};
  Follower follower(settings.files, own, scanning, state, positions);

  Writer writer(settings.batch, *table, retrier, dead_letter_file, stop);
  TableDestination destination(parser, writer, settings.rate, stop);
  follower.Run(destination);
  return writer.Summary(follower.findings());
}

}  // namespace

ReplaySummary Replay(const ReplaySettings& settings, const Stop& stop) {
  // Mistakes must show before a table is created.
  if (!settings.bulk.folder.empty()) BulkLoad::CheckStore(settings.table.store);
  const StatedLayout& stated = settings.table.layout;
  const Parser checked_before_any_work(settings.input, stated.zone ? stated.Completed() : Layout());
  return settings.state.empty() ? ReplayOnce(settings, stop) : ReplayFromState(settings, stop);
}

ReplaySummary DryRun(const ReplaySettings& settings, const Stop& stop) {
  const Input input(settings);
  Retrier retrier(settings.table.store.timeout);
  const auto source = input.Open(LayoutForDryRun(settings, retrier), stop);
  Preview preview;
  Tally tally(preview, stop);
  Pump(*source, tally, settings.rate, stop);
  return {
      .written = tally.accepted(), .rejected = tally.rejected(), .findings = source->findings()};
}

CheckSummary CheckInput(const ReplaySettings& settings, Output& missing, const Stop& stop) {
  const Input input(settings);
  Retrier retrier(settings.table.store.timeout);
  CallTable table(settings.table, CallTable::Purpose::kCheck, retrier);
  const auto source = input.Open(table.layout(), stop);
  Check check(table);
  Tally tally(check, stop);
  Pump(*source, tally, settings.rate, stop);
  return {check.Finish(missing, stop), source->findings()};
}

}  // namespace calllog
