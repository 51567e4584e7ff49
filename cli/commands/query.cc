#include "query/query.h"

#include <unistd.h>

#include <set>

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/shared_options.h"
#include "query/call_list.h"
#include "query/spellings.h"
#include "record/further_fields.h"

namespace calllog::cli {
namespace {

std::vector<std::string> FieldNames(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& part : Split(list, ',')) {
    const std::string name(Trim(part));
    if (name.empty()) throw UsageError("a field's name is empty");
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  return names;
}

class QueryCommand : public Command {
 public:
  About about() const override {
    return {"query", "List the calls that numbers made and received, in time order",
            "calllog query 19975534265 --from 2018-03 --to 2018-04-15 --output csv"};
  }

  void Declare(Options& options) override {
    using Format = CallList::Format;
    options.Positionals("NUMBER", "The numbers to look up; spaces, dashes and brackets are ignored",
                        query_.numbers);
    period_.Declare(options);
    options
        .Choice<Side>("direction", "Only the calls that were received (in), or made (out)",
                      query_.side, {{"in", Side::kCallee}, {"out", Side::kCaller}})
        .CommandLineOnly();
    options
        .Custom(Option::Kind::kValue, "peer", "NUMBER", "Only calls with this number",
                [this](const std::string& peer) { query_.peer = peer; })
        .CommandLineOnly();
    options
        .Custom(Option::Kind::kRepeated, "where", "NAME=VALUE",
                "Only records whose field has this value",
                [this](const std::string& text) {
                  query_.where.push_back(FieldCondition::Parse(text));
                })
        .CommandLineOnly();
    options.Integer("limit", "List at most this many records", query_.limit, 1, UINT64_MAX)
        .CommandLineOnly();
    options
        .Choice<Format>("output", "The form of the list [table]", list_.format,
                        {{"table", Format::kTable}, {"csv", Format::kCsv}, {"json", Format::kJson}})
        .PerCommand();
    options
        .Custom(Option::Kind::kValue, "fields", "NAME,...",
                "The further fields to show [disposition in a table, all in CSV and JSON]",
                [this](const std::string& names) { list_.fields = FieldNames(names); })
        .PerCommand();
    options.Custom(Option::Kind::kValue, "output-timezone", "ZONE",
                   "The zone of the times shown, and of --from and --to [the table's]",
                   [this](const std::string& name) { query_.zone = Zone(name); });
    table_.Declare(options);
  }

  ExitStatus Run() override {
    if (query_.numbers.empty()) throw UsageError("name the number to look up");
    query_.period = period_.period();
    CallTable& table = table_.Open(CallTable::Purpose::kRead);
    for (std::string& number : query_.numbers) number = ReadTypedParty(table, number);
    if (query_.peer) query_.peer = ReadTypedParty(table, *query_.peer);
    const Period stored_period = StoredPeriod(table, query_);
    List(table);
    bool partial = WarnOfOtherSpellings(table, query_.numbers, stored_period,
                                        "to list those calls too, give all spellings");
    if (query_.peer) {
      partial |= WarnOfOtherSpellings(table, {*query_.peer}, stored_period,
                                      "to list those calls, run the query with each as --peer");
    }
    return partial ? ExitStatus::kDoneWithFindings : ExitStatus::kDone;
  }

 private:
  void List(CallTable& table) {
    std::set<std::string> unseen(list_.fields.begin(), list_.fields.end());
    for (const FieldCondition& condition : query_.where) unseen.insert(condition.name);
    list_.has_fields = table.HasFurtherFields();
    list_.for_terminal = isatty(STDOUT_FILENO) == 1;
    Output output;
    CallList list(list_, output);
    RunQuery(table, query_, [&](const RecordView& view) {
      list.Add(view);
      std::erase_if(unseen, [&](const std::string& name) {
        return FieldValue(view.fields, name).has_value();
      });
    });
    list.Finish();
    if (!unseen.empty()) WarnOfUnknownFields(table, unseen);
  }

  // A mistyped name would look like a number without such calls.
  void WarnOfUnknownFields(CallTable& table, const std::set<std::string>& names) const {
    Query unfiltered = query_;
    unfiltered.where.clear();
    std::set<std::string> known;
    bool any = false;
    RunQuery(table, unfiltered, [&](const RecordView& view) {
      any = true;
      ForEachField(view.fields, [&](std::string_view name, std::string_view) {
        if (known.size() < kMaxFields || names.contains(std::string(name))) known.emplace(name);
      });
    });
    for (const std::string& name : names) {
      if (!any || known.contains(name)) continue;
      log::Warning("none of these calls has a field named {}{}", name,
                   Suggestion(name, {known.begin(), known.end()}));
    }
  }

  TableOption table_;
  PeriodOption period_;
  Query query_;
  CallList::Settings list_;
};

}  // namespace

std::unique_ptr<Command> MakeQuery() { return std::make_unique<QueryCommand>(); }

}  // namespace calllog::cli
