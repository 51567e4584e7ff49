#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/file.h"
#include "report/sqlite/sqlite.h"
#include "web/json.h"
#include "web/live_table.h"
#include "web/problem.h"
#include "web/search_index.h"

namespace calllog::web {

// An open report, or none. One that cannot be read counts as none from then on, and has a problem.
// For any number of threads.
class ReportFile {
 public:
  explicit ReportFile(std::filesystem::path path);

  bool Has(const std::string& table) const;
  // An object for each row. None if the report lacks `table`.
  Json Rows(const std::string& table, std::string_view sql,
            const std::vector<sqlite::Value>& parameters = {}) const;
  // It is made in the background, and this waits for it. Null if there is none.
  const SearchIndex* index() const { return index_.valid() ? index_.get().get() : nullptr; }
  std::string problem() const { return problem_.text(); }

 private:
  void Guarded(const std::function<void()>& read) const;

  const std::filesystem::path path_;
  mutable Problem problem_{""};
  mutable std::mutex mutex_;
  std::optional<sqlite::Database> database_;
  std::shared_future<std::unique_ptr<SearchIndex>> index_;
};

// What may be shown of a report: all but the numbers that have been erased since it was made. What
// it lacks comes as null or as empty. Methods that give a number or a name ask the table, and throw
// Error if they cannot.
class ReportView {
 public:
  ReportView(std::shared_ptr<const ReportFile> file, LiveTable& table)
      : file_(std::move(file)), table_(table) {}

  // The members `report` and `report_problem` of an answer.
  Json Status() const;
  // The totals, which name nobody.
  Json Overview() const;
  Json TopCallers() const;
  Json Portrait(const std::string& number) const;
  std::string NameOf(const std::string& number) const;
  // Visits the numbers that end with `digits`, and then those that have the digits anywhere or all
  // words of `text` in their names. A number may come more than once.
  void Find(const std::string& digits, const std::string& text,
            const SearchIndex::Visitor& visit) const;

 private:
  Json Info() const;
  bool Hides(const std::string& number) const;

  std::shared_ptr<const ReportFile> file_;
  LiveTable& table_;
};

// Follows a report file as it is replaced. For any number of threads.
class NewestReport {
 public:
  explicit NewestReport(std::filesystem::path path) : path_(std::move(path)) {}

  std::shared_ptr<const ReportFile> Get();

 private:
  const std::filesystem::path path_;
  std::mutex mutex_;
  std::optional<File::Status> status_;
  std::shared_ptr<const ReportFile> file_;
};

}  // namespace calllog::web
