#include "report/report.h"

#include <fmt/ostream.h>

#include "base/log.h"
#include "base/work_folder.h"
#include "query/spellings.h"
#include "record/numbering.h"
#include "report/engines/sqlite_engine.h"
#include "report/mysql/publish.h"
#include "report/report_file.h"
#include "report/workflow/workflow_run.h"

namespace calllog {
namespace {

sqlite::Value Spelt(LocalTime time) {
  if (time == kEarliestTime || time == kLatestTime) return nullptr;
  std::string text;
  AppendLongTime(time, text);
  return text;
}

// MySQL may hold a number as it was written before the table had a country.
NumberFilter ErasedNumbers(CallTable& table) {
  return [rules = table.erasure_rules(),
          numbering = Numbering(table.layout().country)](std::string number) mutable {
    if (rules->empty()) return false;
    numbering.Normalize(number);
    return rules->ErasedAt(number).has_value();
  };
}

// The name of an erased number is left out, unless it has had calls since.
Contacts WithoutErased(Contacts contacts, CallTable& table) {
  const auto rules = table.erasure_rules();
  std::erase_if(contacts, [&](const auto& contact) {
    return rules->ErasedAt(contact.first) && !HasCalls(table, contact.first);
  });
  return contacts;
}

std::unique_ptr<Engine> MakeEngine(const ReportSettings& settings,
                                   const std::filesystem::path& folder, const Stop& stop) {
  MakeFolders(folder);
  if (settings.engine == EngineKind::kSpark)
    return MakeSparkEngine(settings.spark, folder, settings.encoding, stop);
  return std::make_unique<SqliteEngine>(folder, settings.encoding, stop);
}

}  // namespace

void MakeReport(CallTable& table, const ReportSettings& settings, const Stop& stop) {
  const Workflow workflow = Workflow::Read(settings.workflow, settings.engine);
  const bool publishing = !settings.mysql.url.empty();
  if (publishing && workflow.publish.empty()) {
    throw UsageError("{} lists no tables under publish, for --mysql", settings.workflow);
  }
  if (publishing) {
    CheckPublishable(workflow.publish, settings.period);
    const Mysql reachable_before_the_work(settings.mysql);
  }
  if (std::filesystem::is_directory(settings.out)) {
    throw UsageError("--out {} is a folder; name a file", settings.out);
  }

  const WorkFolder work(settings.out);
  const std::string workflow_name = WorkflowName(settings.workflow);
  if (!settings.replace_any) CheckMadeBy(settings.out, workflow_name);
  const auto start = Clock::now();
  const Zone& zone = table.layout().zone;
  const LocalTime now = zone.FromEpochSeconds(std::time(nullptr));
  const cctz::civil_day day = settings.as_of.value_or(cctz::civil_day(now));
  const std::string as_of = fmt::to_string(fmt::streamed(day));
  const auto engine = MakeEngine(settings, work / "steps", stop);
  table.Refresh();  // so that the report obeys every purge from before `now`
  const LocalTime latest = settings.as_of ? LocalTime(day + 1) - 1 : kLatestTime;
  engine->Load({table, settings.period, latest, WithoutErased(settings.contacts, table)});
  log::Info("load: {:.1f} s", Seconds(Clock::now() - start));
  RunWorkflow(workflow, {{"as_of", as_of}, {"last7_from", fmt::to_string(fmt::streamed(day - 7))}},
              *engine, stop);

  std::vector<std::string> wanted = {"tb_contacts",   "portrait", "top_callers",
                                     "session_steps", "days",     "buckets"};  // by the web page
  if (publishing) wanted.insert(wanted.end(), workflow.publish.begin(), workflow.publish.end());
  const Step& last = *workflow.Find(workflow.last);
  const std::filesystem::path file = engine->Collect(last, wanted);
  {
    auto report = sqlite::Database::Build(file, stop);
    report.Run(fmt::format(
        "PRAGMA user_version = {}; CREATE TABLE report_info (made_at TEXT, timezone TEXT, "
        "as_of TEXT, period_from TEXT, period_to TEXT, workflow TEXT)",
        kReportFormat));
    report.Query("INSERT INTO report_info VALUES (?, ?, ?, ?, ?, ?)",
                 {Spelt(now), zone.name(), as_of, Spelt(settings.period.from),
                  Spelt(settings.period.to), workflow_name});
    if (publishing)
      Publish(report, workflow.publish, settings.period, settings.mysql, ErasedNumbers(table));
  }
  engine->Deliver(last);
  work.Deliver(file);
  log::Info("made {} in {:.1f} s", settings.out, Seconds(Clock::now() - start));
}

}  // namespace calllog
