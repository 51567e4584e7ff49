#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/output.h"
#include "rowkey/record.h"

namespace calllog {

// Writes a query's records as they come.
class CallList {
 public:
  enum class Format { kTable, kCsv, kJson };

  struct Settings {
    Format format = Format::kTable;
    bool has_fields = false;  // whether any record may have further fields
    bool for_terminal =
        false;  // then control bytes in CSV are shown, as they always are in a table
    // The further fields to show. Without any, a table shows the disposition, and the others all.
    std::vector<std::string> fields;
  };

  CallList(Settings settings, Output& output);

  void Add(const RecordView& view);
  // Ends the list, with totals if it is a table, and flushes.
  void Finish();

 private:
  // A table's columns are as wide as its first lines need, so those wait.
  using Line = std::pair<std::string, std::vector<std::string>>;  // the call, and its fields

  void AddToTable(const RecordView& view, std::string_view time, std::string_view direction);
  void WriteWaitingLines();
  std::string CsvFields(const RecordView& view) const;
  std::string JsonFields(const RecordView& view) const;
  uint64_t calls() const { return totals_[0].calls + totals_[1].calls; }

  Settings settings_;
  Output& output_;
  std::array<Totals, 2> totals_;  // by side
  std::vector<Line> waiting_;
  std::vector<size_t> widths_;  // of the fields' columns
};

}  // namespace calllog
