// How a CallTable is opened: creating it and its companion, and checking their layout.

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "call_table/call_table.h"
#include "call_table/inherited_layout.h"
#include "coprocessor_sim/callee_mirror.h"
#include "coprocessor_sim/time_indexer.h"
#include "hbase_client/shell.h"

namespace calllog {
namespace {

using Purpose = CallTable::Purpose;

Access AccessFor(Purpose purpose) {
  return purpose == Purpose::kRead || purpose == Purpose::kCheck ? Access::kRead : Access::kWrite;
}

StoredLayout NewLayout(const TableSettings& settings, bool embedded) {
  StoredLayout layout = settings.layout.Completed();
  if (settings.layout.zone) return layout;
  if (!embedded) {
    throw UsageError(
        "creating {} in HBase needs --timezone, the zone of the times in its keys, "
        "such as UTC or Asia/Shanghai",
        settings.name.ToString());
  }
  layout.zone = Zone::OfThisMachine();
  return layout;
}

void CheckFamilies(const Schema& schema, const std::string& table) {
  for (const std::string_view family : {kCallerFamily, kCalleeFamily}) {
    if (!schema.families.empty() && !schema.families.contains(std::string(family))) {
      throw Error("{} has no column family {}, so it is not a table of calls", table, family);
    }
  }
}

bool Unanswered(const Schema& schema) { return schema.withheld == Schema::Withheld::kUnanswered; }

bool Puts(Purpose purpose) { return purpose == Purpose::kWrite || purpose == Purpose::kRepair; }

TimeView TimeViewOfEmptyTable(const StoredLayout& layout) {
  return layout.time_view ? TimeView::kReady : TimeView::kOff;
}

}  // namespace

std::string TableSettings::Shown() const {
  return fmt::format("{} in {}", name.ToString(), store.Shown());
}

std::string CreationCommands(const TableSettings& settings) {
  const StoredLayout layout = NewLayout(settings, /*embedded=*/false);
  return shell::CreateNamespace(settings.name) + shell::Create(settings.name, SchemaFor(layout)) +
         Companion::CreationCommands(settings.name, layout, TimeViewOfEmptyTable(layout));
}

CallTable::CallTable(const TableSettings& settings, Purpose purpose, Retrier& retrier,
                     const std::function<void()>& before_creating)
    : CallTable(
          OpenTable(settings.store, settings.name, AccessFor(purpose), retrier),
          OpenTable(settings.store, Companion::NameFor(settings.name), AccessFor(purpose), retrier),
          settings, purpose, retrier, before_creating) {}

CallTable::CallTable(std::unique_ptr<Table> main, std::unique_ptr<Table> companion,
                     TableSettings settings, Purpose purpose, Retrier& retrier,
                     const std::function<void()>& before_creating)
    : settings_(std::move(settings)),
      retrier_(retrier),
      main_(std::move(main)),
      companion_(std::move(companion)) {
  const std::string shown = settings_.Shown();
  // A reader needs only the layout, so the companion's copy will do while the master is down.
  std::optional<Schema> schema =
      AccessFor(purpose) == Access::kRead ? main_->Glance() : main_->Describe();
  if (schema && Unanswered(*schema) && StoredProperties(*schema).empty())
    schema = main_->Describe();
  if (!schema && purpose != Purpose::kWrite) {
    throw Error("there is no table {}; check --store and --table", shown);
  }
  if (!schema) schema = Create(before_creating);

  // A table is written with an fsync only once its descriptor has been seen to ask for one.
  if (schema->syncs_log && AccessFor(purpose) == Access::kWrite) companion_.table().Describe();

  CheckFamilies(*schema, shown);
  if (Puts(purpose) && !schema->coprocessors.empty() && !settings_.allow_coprocessor) {
    throw Error(
        "{} has the coprocessor {}, which can abort a region server on a short number; "
        "remove it first, or give --allow-coprocessor",
        shown, schema->coprocessors.front());
  }
  const Properties properties = StoredProperties(*schema);
  if (const auto stored = ReadLayout(properties, settings_.layout, shown)) {
    layout_ = *stored;
    if (Puts(purpose) && RequiresCompanion(properties)) PrepareCompanion(*stored);
  } else {
    Inherit(*schema, purpose);
  }
  observed_.Add(std::make_unique<TimeIndexer>(companion_.table(), layout_,
                                              [this] { return time_view() != TimeView::kOff; }));
  observed_.Add(std::make_unique<CalleeMirror>(*main_, layout_));
}

Schema CallTable::Create(const std::function<void()>& before_creating) {
  try {
    if (before_creating) before_creating();
    if (companion_.HasTimeRows()) {
      throw Error(
          "there is no table {}, yet its companion {} still holds calls; restore the table, or "
          "remove the companion too",
          settings_.Shown(), Companion::NameFor(settings_.name).ToString());
    }
  } catch (const Error&) {
    // The reason to forbid it may be the work of someone who has just created the table.
    if (auto schema = main_->Describe()) return *schema;
    throw;
  }
  try {
    main_->Create(SchemaFor(NewLayout(settings_, embedded())));
  } catch (const CannotAdminister& error) {
    throw NeedsShell(fmt::format("{}, so nothing was created", error.what()),
                     CreationCommands(settings_));
  }
  created_ = true;
  if (auto schema = main_->Describe()) return *schema;
  throw Error("{} vanished as soon as it was created", settings_.Shown());
}

Properties CallTable::StoredProperties(const Schema& schema) {
  return schema.hides_configuration ? companion_.state()->layout : LayoutPropertiesOf(schema);
}

void CallTable::Inherit(const Schema& schema, Purpose purpose) {
  const StatedLayout& stated = settings_.layout;
  inherited_ = true;
  zone_known_ = stated.zone.has_value();
  if (Puts(purpose) && !zone_known_) {
    throw UsageError(
        "{} shows no layout, so writing needs --timezone: the zone in which its rows were written",
        settings_.Shown());
  }
  if (!stated.country.value_or("").empty()) {
    throw UsageError(
        "{} stores numbers as they were written; leave --country out, or export the calls and "
        "replay them into a new table",
        settings_.Shown());
  }
  if (stated.time_view == true && time_view() == TimeView::kOff) {
    throw UsageError("{} has no time view; leave --time-view out, or run calllog upgrade",
                     settings_.Shown());
  }
  layout_ = stated.Completed();
  CheckInheritedLayout(*main_, schema, stated, Puts(purpose) || purpose == Purpose::kCheck,
                       settings_.Shown());
}

// Nobody writes a row before this has been done, so it also ends a creation that was cut short.
void CallTable::PrepareCompanion(const StoredLayout& stored) {
  if (companion_.state()->layout == ToProperties(stored)) return;
  CreateCompanion();
  if (!FirstKey(*main_, {})) {
    companion_.SetLayout(stored, TimeViewOfEmptyTable(stored));
    return;
  }
  companion_.Expire();
  if (!companion_.state()->layout.empty()) return;  // those rows are from a faster process
  companion_.SetLayout(stored, TimeView::kOff);
  log::Warning(
      "{} has lost its companion table, and with it any erasure rules; calllog upgrade "
      "builds its time view again",
      settings_.Shown());
}

void CallTable::CreateCompanion(const std::string& further_commands) {
  if (companion_.state()->exists) return;
  try {
    companion_.table().Create(CompanionSchemaFor(layout_));
  } catch (const CannotAdminister& error) {
    throw NeedsShell(
        fmt::format("{} needs a companion table now, and {}", settings_.Shown(), error.what()),
        shell::Create(Companion::NameFor(settings_.name), CompanionSchemaFor(layout_)) +
            further_commands);
  }
  companion_.Expire();
}

void CallTable::BeginTimeView() {
  const StoredLayout stored{layout_, /*time_view=*/true};
  const Properties properties = ToProperties(stored);
  const Schema schema = main_->Describe().value();
  if (schema.withheld == Schema::Withheld::kDenied) {
    throw Error("upgrading {} takes the right CREATE on it", settings_.Shown());
  }
  const std::string configure = shell::Configure(settings_.name, kCallerFamily, properties);
  CreateCompanion(configure);
  companion_.SetLayout(stored, TimeView::kBuilding);
  if (schema.hides_configuration) {
    log::Warning(
        "this gateway hides the table's format; so that earlier releases refuse to write it, run "
        "this in the HBase shell unless you have: {}",
        configure.substr(0, configure.size() - 1));
  } else if (!std::ranges::includes(LayoutPropertiesOf(schema), properties)) {
    try {
      main_->Configure(std::string(kCallerFamily), properties);
    } catch (const CannotAdminister& error) {
      throw NeedsShell(error.what(), configure);
    }
  }
  WaitForWriters();
}

void CallTable::FinishTimeView() {
  companion_.SetLayout({layout_, /*time_view=*/true}, TimeView::kReady);
}

bool CallTable::LayoutChanged() {
  const std::optional<Schema> schema = main_->Glance();
  if (!schema) return false;
  if (schema->hides_configuration) companion_.Expire();
  const auto stored = ReadLayout(StoredProperties(*schema), {}, settings_.Shown());
  layout_in_doubt_ = !stored && Unanswered(*schema);
  return stored && Layout(*stored) != layout_;
}

}  // namespace calllog
