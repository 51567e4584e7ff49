#include "report/sqlite/csv_table.h"

#include <fmt/format.h>

#include "record/csv_file.h"
#include "report/sqlite/table_filler.h"

namespace calllog {

void LoadCsvTable(const std::filesystem::path& path, const std::string& encoding,
                  const std::string& table, sqlite::Database& database, const Stop& stop) {
  CsvFile file(path, encoding, stop);
  std::vector<std::string> columns;
  for (const std::string_view name : file.Next()) columns.push_back(sqlite::Quoted(name) + " TEXT");
  if (columns.empty()) throw Error("{} is empty, and needs at least a header", path.string());
  try {
    database.Run(
        fmt::format("CREATE TABLE {} ({})", sqlite::Quoted(table), fmt::join(columns, ",")));
  } catch (const sqlite::SqlError& error) {
    throw Error("{}: {}", file.place(), error.what());
  }

  TableFiller filler(database, table);
  for (auto row = file.Next(); !row.empty(); row = file.Next()) {
    if (row.size() > columns.size()) {
      throw Error("{}: {} fields, but the header on the first line has {}", file.place(),
                  row.size(), columns.size());
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      if (i < row.size() && !row[i].empty()) {
        filler << row[i];
      } else {
        filler << nullptr;
      }
    }
  }
  filler.Finish();
}

}  // namespace calllog
