#include "call_table/companion.h"

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "hbase_client/scanner.h"
#include "hbase_client/shell.h"
#include "rowkey/cells.h"

namespace calllog {
namespace {

// These keys sort after all time rows.
constexpr const char* kStateKey = "~state";
constexpr const char* kRulePrefix = "~rule_";

constexpr const char* kTimeViewColumn = "time_view";
constexpr const char* kFieldsColumn = "further_fields";
constexpr const char* kRulesColumn = "rules_version";
constexpr std::array<std::string_view, 3> kTimeViewNames = {"off", "building", "ready"};

Row StateRow(const Properties& cells) {
  Row row{.key = kStateKey};
  for (const auto& [name, value] : cells) {
    row.cells.push_back({std::string(kCompanionFamily), name, value});
  }
  return row;
}

Row LayoutRow(const StoredLayout& layout, TimeView time_view) {
  Properties cells = ToProperties(layout);
  cells[kTimeViewColumn] = kTimeViewNames.at(static_cast<size_t>(time_view));
  return StateRow(cells);
}

}  // namespace

TableName Companion::NameFor(const TableName& main) {
  return TableName(main.ToString() + ".companion");
}

std::string Companion::CreationCommands(const TableName& main, const StoredLayout& layout,
                                        TimeView time_view) {
  const TableName name = NameFor(main);
  return shell::Create(name, CompanionSchemaFor(layout)) +
         shell::Put(name, LayoutRow(layout, time_view));
}

std::shared_ptr<const Companion::State> Companion::state() {
  std::shared_ptr<const State> state;
  turns_.Run([&] {
    if (expired_.exchange(false)) read_at_.reset();
    if (const auto now = Clock::now(); !read_at_ || now - *read_at_ >= kLease) {
      state_ = std::make_shared<State>(ReadState());
      read_at_ = now;
    }
    state = state_;
  });
  return state;
}

void Companion::Expire() { expired_ = true; }

Companion::State Companion::ReadState() {
  if (!exists_) exists_ = table_->Exists();
  State state{.exists = exists_};
  if (!state.exists) return state;
  const std::vector<Row> rows = table_->Get(std::vector<std::string>{kStateKey});
  for (const auto& [family, name, value] : rows.front().cells) {
    if (name == kTimeViewColumn) {
      const auto* known = std::ranges::find(kTimeViewNames, value);
      if (known == kTimeViewNames.end())
        throw Error("the time view has the unknown state '{}'", value);
      state.time_view = static_cast<TimeView>(known - kTimeViewNames.begin());
    } else if (name == kFieldsColumn) {
      state.further_fields = true;
    } else if (name == kRulesColumn) {
      state.rules_version = value;
    } else {
      state.layout[name] = value;
    }
  }
  state.rules = state.rules_version == state_->rules_version ? state_->rules : ReadRules();
  return state;
}

std::shared_ptr<const ErasureRules> Companion::ReadRules() {
  std::vector<ErasureRule> rules;
  const std::string prefix(kRulePrefix);
  Scanner rows(*table_, {.start = prefix, .stop = PrefixEnd(prefix), .limit = 1000});
  while (const Row* row = rows.Next()) {
    rules.push_back(ErasureRule::FromRow(row->key.substr(prefix.size()), *row));
  }
  return std::make_shared<ErasureRules>(std::move(rules));
}

bool Companion::HasTimeRows() { return state()->exists && FirstKey(*table_, {.stop = "~"}); }

void Companion::SetLayout(const StoredLayout& layout, TimeView time_view) {
  Put(LayoutRow(layout, time_view));
}

void Companion::MarkFurtherFields() { Put(FurtherFieldsRow()); }

Row Companion::FurtherFieldsRow() { return StateRow({{kFieldsColumn, "yes"}}); }

void Companion::PutRule(const ErasureRule& rule) {
  Put({kRulePrefix + rule.id, rule.ToCells()});
  AnnounceNewRules();
}

void Companion::DeleteRule(const std::string& id) {
  table_->Delete(std::vector{kRulePrefix + id});
  AnnounceNewRules();
}

// With it, a writer reads the rules only when they have changed.
void Companion::AnnounceNewRules() {
  std::random_device random;
  Put(StateRow({{kRulesColumn, fmt::format("{:08x}{:08x}", random(), random())}}));
}

void Companion::Put(const Row& row) {
  RowList batch({&row, 1});
  table_->Put(batch);
  exists_ = true;
  Expire();
}

}  // namespace calllog
