#include "web/api.h"

#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "query/call_list.h"
#include "query/query.h"
#include "query/spellings.h"
#include "record/further_fields.h"
#include "record/numbering.h"
#include "record/party.h"
#include "record/time_text.h"
#include "web/call_page.h"

namespace calllog::web {
namespace {

constexpr size_t kMostMatches = 50;
constexpr uint32_t kUsualPage = 50;
constexpr uint32_t kLargestPage = 1000;

std::string Text(const Parameters& parameters, const std::string& name,
                 const std::string& otherwise = "") {
  const auto found = parameters.find(name);
  return found == parameters.end() ? otherwise : found->second;
}

uint32_t Count(const Parameters& parameters, const std::string& name, uint32_t otherwise,
               uint32_t most) {
  if (!parameters.contains(name)) return otherwise;
  const auto count = ParseNumber<uint32_t>(Text(parameters, name));
  if (!count || *count > most) throw UsageError("{} must be a whole number up to {}", name, most);
  return *count;
}

// A mistyped name would silently widen the answer.
void CheckNames(const Parameters& parameters, const std::vector<std::string>& known) {
  for (const auto& [name, value] : parameters) {
    if (std::ranges::contains(known, name)) continue;
    throw UsageError("there is no parameter {:.64}{}", name, Suggestion(name, known));
  }
}

Query QueryOf(const Parameters& parameters, LiveTable& table,
              std::vector<std::string> other_names = {}) {
  other_names.insert(other_names.end(), {"number", "period", "from", "to", "direction", "peer",
                                         "where", "output-timezone"});
  CheckNames(parameters, other_names);
  const std::string period = Text(parameters, "period");
  Query query{.period =
                  ParsePeriod(Text(parameters, "from", period), Text(parameters, "to", period))};
  for (const auto& [name, value] : parameters) {
    if (name == "where") query.where.push_back(FieldCondition::Parse(value));
    if (name == "output-timezone") query.zone = Zone(value);
    if (name == "peer") query.peer = ReadTypedParty(*table.Get(), value);
    if (name != "direction") continue;
    if (value != "in" && value != "out") throw UsageError("direction must be in or out");
    query.side = value == "out" ? Side::kCaller : Side::kCallee;
  }
  query.numbers = {ReadTypedParty(*table.Get(), Text(parameters, "number"))};
  return query;
}

// The stored parties that a search names in full. They may be newer than the report.
std::vector<std::string> PartiesNamed(CallTable& table, const std::string& text) {
  std::string party;
  try {
    party = ReadTypedParty(table, text);
  } catch (const UsageError&) {
    return {};  // it can still be part of a name
  }
  std::vector<std::string> parties = OtherSpellingsWithCalls(table, party, Period());
  if (HasCalls(table, party)) parties.insert(parties.begin(), party);
  return parties;
}

// The text as a number would be stored, or as it is if it is none.
std::string Cleaned(const std::string& text) {
  std::string party;
  if (!CleanParty(text, /*any_party=*/true, "", party).ok()) return text;
  return NumberAsTyped(party).value_or(party);
}

// Secrets stay out of it.
std::string ReportCommand(const TableSettings& table, const std::filesystem::path& report) {
  const auto path = [](const std::string& name) {
    return name.empty() ? name : std::filesystem::absolute(name).lexically_normal().string();
  };
  const StoreSettings& store = table.store;
  std::string command = "calllog report";
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) command += fmt::format(" --{} {}", option, ShellWord(value));
  };
  add("store", store.embedded() ? path(store.location) : store.Shown());
  add("table", table.name.ToString());
  add("regions", table.layout.buckets ? std::to_string(*table.layout.buckets) : "");
  add("timezone", table.layout.zone ? table.layout.zone->name() : "");
  add("gateway-ca-file", path(store.tls.ca_file));
  add("tls-cert-file", path(store.tls.cert_file));
  add("tls-key-file", path(store.tls.key_file));
  add("kerberos-keytab", path(store.kerberos.keytab));
  add("kerberos-principal", store.kerberos.principal);
  add("kerberos-service", store.kerberos.service);
  add("out", path(report));
  return store.kerberos.wanted ? command + " --kerberos" : command;
}

Json ZoneOf(const CallTable& table, const std::optional<Zone>& asked = {}) {
  if (asked) return asked->name();
  return table.zone_known() ? Json(table.layout().zone.name()) : Json();
}

// Of the parties that have one.
Json NamesOf(const std::set<std::string>& parties, const ReportView& report) {
  Json names = Json::object();
  for (const std::string& party : parties) {
    if (std::string name = report.NameOf(party); !name.empty()) names[party] = std::move(name);
  }
  return names;
}

Json ListOf(const std::vector<Record>& records, const ReportView& report) {
  Json calls = Json::array();
  std::set<std::string> parties;
  for (const auto& [call, fields] : records) {
    Json& added = calls.emplace_back(Json{{"time", LongTime(call.time)},
                                          {"caller", call.caller},
                                          {"callee", call.callee},
                                          {"duration", call.seconds}});
    ForEachField(fields, [&](std::string_view name, std::string_view value) {
      added["fields"][std::string(name)] = value;
    });
    parties.insert({call.caller, call.callee});
  }
  return {{"calls", calls}, {"names", NamesOf(parties, report)}};
}

}  // namespace

Api::Api(LiveTable& table, const std::filesystem::path& report)
    : table_(table), report_(report), report_command_(ReportCommand(table.settings(), report)) {}

void Api::Check() {
  report_.Get();
  try {
    IsEmpty(*table_.Get());
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    store_problem_.Set(error.what());
  }
}

bool Api::IsEmpty(CallTable& table) {
  const bool empty = !table.FirstKeyIn({});
  emptiness_.Set(empty ? fmt::format("{} holds no calls yet", table.settings().Shown()) : "");
  return empty;
}

Json Api::StatusOf(const ReportView& report) const {
  Json status = report.Status();
  status["report_command"] = report_command_;
  return status;
}

// Only while reading does it show that a number has many calls.
RecordSource Api::RecordsOf(const Query& query) {
  return [this, query](const auto& visit) {
    constexpr uint64_t kManyRecords = 20'000;
    std::optional<Gate::Pass> pass;
    uint64_t count = 0;
    RunQuery(*table_.Get(), query, [&](const FoundRecord& record) {
      if (++count == kManyRecords) pass.emplace(long_reads_);
      visit(record);
    });
  };
}

std::string Api::Overview(const Parameters& parameters) {
  constexpr size_t kNewestCalls = 10;
  constexpr int kClockErrorSeconds = 86'400;
  CheckNames(parameters, {});
  const ReportView report = Report();
  Json answer = report.Overview();
  // Only the table knows who was erased, so without it nobody is named.
  answer.update({{"top_callers", nullptr}, {"newest", nullptr}});
  try {
    const auto table = table_.Get();
    answer["table"] = {{"empty", IsEmpty(*table)}, {"timezone", ZoneOf(*table)}};
    if (table->time_view() == TimeView::kReady) {
      const LocalTime latest =
          table->layout().zone.FromEpochSeconds(std::time(nullptr) + kClockErrorSeconds);
      answer["newest"] = ListOf(table->Newest(kNewestCalls, latest), report);
    }
    answer["top_callers"] = report.TopCallers();
    store_problem_.Set("");
  } catch (const Error& error) {
    answer["table"] = {{"problem", error.what()}};
    store_problem_.Set(error.what());
  }
  answer.update(StatusOf(report));
  return DumpJson(answer);
}

std::string Api::Search(const Parameters& parameters) {
  CheckNames(parameters, {"q"});
  const std::string text(Trim(Text(parameters, "q")));
  if (text.empty()) throw UsageError("q must hold a number or a name");
  const auto table = table_.Get();
  const ReportView report = Report();
  Json matches = Json::array();
  std::set<std::string> listed;
  const auto add = [&](const std::string& number) {
    if (matches.size() < kMostMatches && listed.insert(number).second) {
      matches.push_back({{"number", number}, {"name", report.NameOf(number)}});
    }
    return matches.size() < kMostMatches;
  };
  std::ranges::for_each(PartiesNamed(*table, text), add);
  const bool whole = !matches.empty();

  // Half of the room is left for the numbers that end with these digits.
  const std::string start = Cleaned(text);
  std::vector<std::string> beginning;
  for (const std::string& each :
       std::set{start, Numbering(table->layout().country).NormalizeStart(start)}) {
    std::ranges::move(PartiesFrom(*table, each, kMostMatches), std::back_inserter(beginning));
  }
  std::for_each_n(beginning.begin(), std::min(beginning.size(), kMostMatches / 2), add);
  report.Find(IsPhoneNumber(start) ? start : "", text, add);
  std::ranges::for_each(beginning, add);

  Json answer = {{"matches", matches}, {"whole", whole}};
  answer.update(StatusOf(report));
  return DumpJson(answer);
}

std::string Api::Number(const Parameters& parameters) {
  const Query query = QueryOf(parameters, table_);
  const std::string& number = query.numbers.front();
  const ReportView report = Report();
  const auto table = table_.Get();
  Json answer = {{"number", number},
                 {"name", report.NameOf(number)},
                 {"timezone", ZoneOf(*table, query.zone)}};
  answer["other_spellings"] = OtherSpellingsWithCalls(*table, number, StoredPeriod(*table, query));
  answer.update(ActivityOf(query.period, RecordsOf(query)));
  for (Json& peer : answer["peers"]) peer["name"] = report.NameOf(peer["number"]);
  answer["portrait"] = report.Portrait(number);
  answer.update(StatusOf(report));
  return DumpJson(answer);
}

std::string Api::Calls(const Parameters& parameters) {
  Query query = QueryOf(parameters, table_, {"offset", "limit", "after", "before"});
  PageRequest request{.offset = Count(parameters, "offset", 0, UINT32_MAX),
                      .limit = Count(parameters, "limit", kUsualPage, kLargestPage)};
  if (parameters.contains("after")) request.after = Position::Parse(Text(parameters, "after"));
  if (parameters.contains("before")) request.before = Position::Parse(Text(parameters, "before"));
  if (request.after) query.stored_from = request.after->time;
  const CallPage page = PageOf(request, RecordsOf(query));

  std::string calls;
  Output output([&](std::string_view text) { calls += text; });
  CallList list({.format = CallList::Format::kJson}, output);
  std::set<std::string> peers;
  for (const FoundRecord& record : page.records) {
    list.Add(record);
    peers.insert(record.peer());
  }
  list.Finish();
  std::string positions;
  const auto add = [&](std::string_view name, const FoundRecord& record) {
    positions += fmt::format(R"("{}":{},)", name, JsonString(Position::Of(record).ToString()));
  };
  if (page.earlier && !page.records.empty()) add("previous", page.records.front());
  if (page.more && !page.records.empty()) add("next", page.records.back());
  return fmt::format(R"({{"more":{},{}"names":{},"calls":{}}})", page.more, positions,
                     DumpJson(NamesOf(peers, Report())), calls);
}

// No key holds a call's id, so the legs are found through the parties that they share.
std::string Api::Legs(const Parameters& parameters) {
  constexpr int kWindowSeconds = 4 * 3600;
  constexpr size_t kMostLegs = 100;
  CheckNames(parameters, {"number", "time", "call_id"});
  const std::string id = Text(parameters, "call_id");
  const auto time = ParseStoredTime(Text(parameters, "time"));
  if (id.empty() || !time)
    throw UsageError("give a record's call_id, and its time as yyyy-MM-dd HH:mm:ss");
  std::deque<std::string> waiting = {ReadTypedParty(*table_.Get(), Text(parameters, "number"))};
  std::set<std::string> known = {waiting.front()};
  const Period period{std::max(*time - kWindowSeconds, kEarliestTime),
                      std::min(*time + kWindowSeconds, kLatestTime)};
  std::vector<Record> legs;
  for (; !waiting.empty() && legs.size() < kMostLegs; waiting.pop_front()) {
    RecordsOf({.numbers = {waiting.front()}, .period = period})([&](const FoundRecord& found) {
      if (legs.size() == kMostLegs || FieldValue(found.fields, "call_id") != id) return;
      if (Record leg{found.call, found.fields}; !std::ranges::contains(legs, leg))
        legs.push_back(std::move(leg));
      if (known.insert(found.peer()).second) waiting.push_back(found.peer());
    });
  }
  std::ranges::stable_sort(legs, {}, [](const Record& leg) { return leg.call.time; });
  return DumpJson(ListOf(legs, Report()));
}

std::function<void(Output&)> Api::CallsAsCsv(const Parameters& parameters) {
  const Query query = QueryOf(parameters, table_);
  const auto table = table_.Get();
  // These throw while a failure can still have its own status.
  const auto pass = std::make_shared<Gate::Pass>(downloads_);
  HasCalls(*table, query.numbers.front(), StoredPeriod(*table, query));
  const bool has_fields = table->HasFurtherFields();
  return [table, query, has_fields, pass](Output& output) {
    CallList list({.format = CallList::Format::kCsv, .has_fields = has_fields}, output);
    RunQuery(*table, query, [&](const RecordView& view) { list.Add(view); });
    list.Finish();
  };
}

}  // namespace calllog::web
