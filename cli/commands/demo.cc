#include <array>
#include <cerrno>

#include "base/output.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "consumer/consume.h"
#include "generator/generator.h"
#include "kafka/built_in_broker.h"
#include "report/report.h"
#include "rowkey/row_key.h"

namespace calllog::cli {
namespace {

constexpr size_t kCalls = 10'000;
constexpr std::array kNames = {"Front desk",    "Sales",    "Support",  "Accounts",
                               "Warehouse",     "Workshop", "Canteen",  "Night shift",
                               "Zürich office", "Café",     "Dispatch", "Security"};

std::string AsJson(const Call& call, size_t number) {
  constexpr std::array kUnanswered = {"NO ANSWER", "BUSY", "NO ANSWER", "FAILED"};
  const char* disposition =
      call.seconds > 0 ? "ANSWERED" : kUnanswered.at(number % kUnanswered.size());
  return fmt::format(
      R"({{"caller":"{}","callee":"{}","time":"{}","duration":{},"disposition":"{}"}})",
      call.caller, call.callee, LongTime(call.time), call.seconds, disposition);
}

class DemoCommand : public Command {
 public:
  About about() const override {
    return {"demo",
            "Send made-up calls through a built-in broker into ./calllog-demo, with a report",
            "calllog demo"};
  }

  void Declare(Options& /*options*/) override {}

  ExitStatus Run() override {
    const SignalStop stop(kDefaultShutdownTimeout);
    ConsumeSettings settings{.exit_at_end = true};
    // A store of its own, and never one from the environment: these calls are not real.
    settings.table = {.store = {.location = "calllog-demo"}, .layout = {.zone = Zone()}};
    const kafka::BuiltInBroker broker(settings.topic, /*partitions=*/3);
    settings.kafka = broker.settings();

    Say(fmt::format("Sending {} made-up calls to a built-in Kafka broker, and consuming them.\n",
                    kCalls));
    const GeneratorSettings calls{.subscribers = 40, .realistic = true, .count = kCalls};
    Generator generator(calls);
    std::vector<std::string> records(kCalls);
    Contacts names;
    for (size_t i = 0; i < kCalls; ++i) {
      const Call& call = generator.Next();
      records[i] = AsJson(call, i);
      if (names.size() < kNames.size()) names.emplace(call.caller, kNames.at(names.size()));
    }
    kafka::Producer(settings.kafka)
        .Send(settings.topic, std::vector<kafka::Content>(records.begin(), records.end()));
    const ConsumeSummary summary = Consume(settings, stop);
    if (stop.requested()) throw Interrupted();

    Say(fmt::format("\nWrote {} records. The record\n\n  {}\n", summary.written, records[0]));
    const Call first = Generator(calls).Next();
    Retrier retrier(settings.table.store.timeout);
    CallTable table(settings.table, CallTable::Purpose::kRead, retrier);
    ShowRows(table, first);

    Say("\nMaking a report.\n");
    const std::string report = settings.table.store.location + "/report.db";
    calllog::MakeReport(
        table, {.out = report, .as_of = cctz::civil_day(calls.period.to + 1), .contacts = names},
        stop);
    Say(
        fmt::format("\nTry next:\n\n"
                    "  {0} query {1} --from 2018-03 --to 2018-03 --store {2}\n"
                    "  {0} verify --store {2}\n"
                    "  {0} --help\n"
                    "  {0} serve --store {2} --report {3}\n",
                    program_invocation_name, first.caller, settings.table.store.location, report));
    return ExitStatus::kDone;
  }

 private:
  void ShowRows(CallTable& table, const Call& call) {
    const int buckets = table.layout().buckets;
    const std::vector<Row> rows =
        table.Fetch(RowKind::kCaller, std::vector{KeyOf(call, RowKind::kCaller, buckets),
                                                  KeyOf(call, RowKind::kMirror, buckets)});
    for (const Row& row : rows) {
      Say(fmt::format("\n{}\n\n  {}\n",
                      &row == rows.data() ? "became the caller's row"
                                          : "and, by the post-put hook, the callee's row",
                      row.key));
      for (const Cell& cell : row.cells) {
        Say(fmt::format("      {}:{:<15} {}\n", cell.family, cell.qualifier, cell.value));
      }
    }
  }

  void Say(const std::string& text) {
    output_.Write(text);
    output_.Flush();
  }

  Output output_;
};

}  // namespace

std::unique_ptr<Command> MakeDemo() { return std::make_unique<DemoCommand>(); }

}  // namespace calllog::cli
