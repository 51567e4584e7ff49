#include "report/sqlite/table_filler.h"

#include <utility>

namespace calllog {
namespace {

constexpr size_t kValuesInABatch = 500;

}  // namespace

TableFiller::TableFiller(sqlite::Database& database, std::string_view table)
    : database_(database),
      table_(sqlite::Quoted(table)),
      columns_(static_cast<size_t>(database.Prepare("SELECT * FROM " + table_).columns())),
      values_((kValuesInABatch / columns_ + 1) * columns_),
      full_batch_(PrepareFor(values_.size())) {}

TableFiller& TableFiller::operator<<(std::string_view text) {
  auto* reusable = std::get_if<std::string>(&values_[waiting_]);
  if (reusable == nullptr) return Add(std::string(text));
  *reusable = text;
  return Added();
}

TableFiller& TableFiller::Add(sqlite::Value value) {
  values_[waiting_] = std::move(value);
  return Added();
}

TableFiller& TableFiller::Added() {
  if (++waiting_ == values_.size()) Insert(full_batch_);
  return *this;
}

void TableFiller::Finish() {
  if (waiting_ == 0) return;
  sqlite::Statement rest = PrepareFor(waiting_);
  Insert(rest);
}

sqlite::Statement TableFiller::PrepareFor(size_t values) const {
  std::string sql = "INSERT INTO " + table_ + " VALUES (?";
  for (size_t i = 1; i < values; ++i) sql += i % columns_ == 0 ? "),(?" : ",?";
  return database_.Prepare(sql + ')');
}

void TableFiller::Insert(sqlite::Statement& statement) {
  for (size_t i = 0; i < waiting_; ++i) statement.Bind(static_cast<int>(i), values_[i]);
  statement.Step();
  waiting_ = 0;
}

}  // namespace calllog
