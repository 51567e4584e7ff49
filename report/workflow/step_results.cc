#include "report/workflow/step_results.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"

namespace calllog {

void SkipComments(std::string_view& sql) {
  for (;;) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\r\n"), sql.size()));
    if (!sql.starts_with("--") && !sql.starts_with("/*")) return;
    const std::string_view end = sql[0] == '-' ? "\n" : "*/";
    sql.remove_prefix(std::min(sql.find(end, 2), sql.size()));
    Consume(sql, end);
  }
}

std::string PlaceIn(const Step& step, const char* place, int further_lines) {
  return fmt::format("{}:{}", step.sql_file,
                     1 + std::count(step.sql.data(), place, '\n') + further_lines);
}

void CheckOneHolder(const Step& step, const std::string& table, size_t holders) {
  if (holders == 1) return;
  throw Error("{}: {} of the steps that it follows have a table {}; one must", step.place, holders,
              table);
}

void StepResults::AddRow(std::vector<sqlite::Value> row) {
  if (++rows_ > 1 && step_.capture)
    throw Error("a captured result must have one row, and this has more");
  last_row_ = std::move(row);
  if (step_.capture || rows_ > kMostRowsShown) return;
  std::vector<std::string> fields(last_row_.size());
  std::ranges::transform(last_row_, fields.begin(), sqlite::ToString);
  log::Info("{}: {}", step_.name, fmt::join(fields, " | "));
}

void StepResults::EndResult(const std::vector<std::string>& columns) {
  const size_t rows = std::exchange(rows_, 0);
  if (!step_.capture) return;
  if (rows == 0) throw Error("a captured result must have one row, and this has none");
  for (size_t i = 0; i < columns.size(); ++i) captured_[columns[i]] = last_row_.at(i);
}

sqlite::Values StepResults::Captured() const {
  if (step_.capture && captured_.empty())
    throw Error("{}: it has no SELECT to capture", step_.place);
  return captured_;
}

}  // namespace calllog
