// What both engines do with a step's SQL and with the rows that it selects.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/workflow/workflow.h"

namespace calllog {

// Removes white space and comments from the front.
void SkipComments(std::string_view& sql);

// "FILE:LINE" of a place in the step's SQL, or of a line so many further down.
std::string PlaceIn(const Step& step, const char* place, int further_lines = 0);

// Throws Error unless exactly one of the steps before has a table that this one keeps.
void CheckOneHolder(const Step& step, const std::string& table, size_t holders);

// Captures or logs the rows of a step's statements. Its methods throw Error.
class StepResults {
 public:
  static constexpr size_t kMostRowsShown = 20;

  explicit StepResults(const Step& step) : step_(step) {}

  void AddRow(std::vector<sqlite::Value> row);
  // After the rows of each statement that has columns.
  void EndResult(const std::vector<std::string>& columns);
  // After the last statement.
  sqlite::Values Captured() const;

 private:
  const Step& step_;
  size_t rows_ = 0;
  std::vector<sqlite::Value> last_row_;
  sqlite::Values captured_;
};

}  // namespace calllog
