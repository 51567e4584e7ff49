#include "web/report_view.h"

#include <nlohmann/json.hpp>

#include "query/spellings.h"
#include "report/report_file.h"

namespace calllog::web {
namespace {

Json FirstOf(const Json& rows) { return rows.empty() ? Json() : rows.front(); }

}  // namespace

ReportFile::ReportFile(std::filesystem::path path) : path_(std::move(path)) {
  Guarded([this] {
    if (!std::filesystem::exists(path_)) return;
    database_ = OpenReport(path_);
    if (!database_->HasTable("tb_contacts")) return;
    index_ = std::async(std::launch::async, [this, own = OpenReport(path_)] {
      std::unique_ptr<SearchIndex> index;
      Guarded([&] { index = std::make_unique<SearchIndex>(own); });
      return index;
    });
  });
}

void ReportFile::Guarded(const std::function<void()>& read) const {
  if (!problem_.text().empty()) return;
  try {
    read();
  } catch (const sqlite::SqlError& error) {
    problem_.Set(fmt::format("cannot read the report {}: {}", path_.string(), error.what()));
  } catch (const std::exception& error) {
    problem_.Set(error.what());
  }
}

bool ReportFile::Has(const std::string& table) const {
  const std::lock_guard lock(mutex_);
  return database_ && database_->HasTable(table);
}

Json ReportFile::Rows(const std::string& table, std::string_view sql,
                      const std::vector<sqlite::Value>& parameters) const {
  Json rows = Json::array();
  if (!Has(table)) return rows;
  Guarded([&] {
    Json all = Json::array();
    const std::lock_guard lock(mutex_);
    database_->Query(sql, parameters, [&](const sqlite::Statement& row) {
      Json& object = all.emplace_back();
      for (int i = 0; i < row.columns(); ++i) {
        std::visit([&](const auto& value) { object[row.name(i)] = value; }, row[i]);
      }
    });
    rows = std::move(all);
  });
  return rows;
}

bool ReportView::Hides(const std::string& number) const {
  const auto table = table_.Get();
  const std::optional<LocalTime> erased_at = table->erasure_rules()->ErasedAt(number);
  if (!erased_at) return false;
  // A number may pass to a new subscriber. It then shows again, in a report from after the purge.
  const Json info = Info();
  return info.is_null() || info.value("made_at", "") <= LongTime(*erased_at) ||
         !HasCalls(*table, number);
}

Json ReportView::Info() const {
  return FirstOf(file_->Rows(
      "report_info", "SELECT made_at, timezone, as_of, period_from, period_to FROM report_info"));
}

Json ReportView::Status() const {
  const Json info = Info();
  const std::string problem = file_->problem();
  return {{"report", problem.empty() ? info : Json()},
          {"report_problem", problem.empty() ? Json() : Json(problem)}};
}

Json ReportView::Overview() const {
  return {
      {"has_totals", file_->Has("days")},
      {"days", file_->Rows("days", "SELECT day, calls, seconds FROM days ORDER BY day")},
      {"session_steps",
       file_->Rows("session_steps", "SELECT * FROM session_steps ORDER BY steps NULLS LAST")},
      {"buckets",
       file_->Rows("buckets", "SELECT bucket, row_count AS rows FROM buckets ORDER BY bucket")}};
}

Json ReportView::TopCallers() const {
  Json top = Json::array();
  for (Json& caller : file_->Rows("top_callers",
                                  "SELECT telephone AS number, calls, seconds FROM top_callers "
                                  "ORDER BY caller_rank LIMIT 100")) {
    if (Hides(caller["number"])) continue;
    caller["name"] = NameOf(caller["number"]);
    top.push_back(std::move(caller));
  }
  return top;
}

Json ReportView::Portrait(const std::string& number) const {
  if (Hides(number)) return nullptr;
  return FirstOf(file_->Rows("portrait", "SELECT * FROM portrait WHERE telephone = ?", {number}));
}

std::string ReportView::NameOf(const std::string& number) const {
  const Json rows =
      file_->Rows("tb_contacts", "SELECT name FROM tb_contacts WHERE telephone = ?", {number});
  return rows.empty() || Hides(number) ? "" : rows.front().value("name", "");
}

void ReportView::Find(const std::string& digits, const std::string& text,
                      const SearchIndex::Visitor& visit) const {
  const SearchIndex* index = file_->index();
  bool more = index != nullptr;
  const auto unless_hidden = [&](const std::string& number) {
    return more = Hides(number) || visit(number);
  };
  if (more && !digits.empty()) index->FindEnding(digits, unless_hidden);
  if (more && !digits.empty() && digits != text) index->FindWords(digits, unless_hidden);
  if (more) index->FindWords(text, unless_hidden);
}

std::shared_ptr<const ReportFile> NewestReport::Get() {
  const auto status = File::Examine(path_);
  const std::lock_guard lock(mutex_);
  if (!file_ || status != status_) file_ = std::make_shared<ReportFile>(path_);
  status_ = status;
  return file_;
}

}  // namespace calllog::web
