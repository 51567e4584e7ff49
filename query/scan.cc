#include "query/scan.h"

#include <algorithm>

#include "base/text.h"

namespace calllog {
namespace {

// Pages are fetched one after another, so each costs a distant gateway's round trip.
constexpr size_t kRowsPerPage = 16'000;

std::string RowLine(const Row& row) {
  std::string line = Printable(row.key);
  for (const Cell& cell : row.cells) {
    line.append(1, '\t').append(cell.family).append(1, ':').append(Printable(cell.qualifier));
    line.append(1, '=').append(Printable(cell.value));
  }
  line += '\n';
  return line;
}

}  // namespace

void PrintRows(CallTable& table, const std::string& prefix, size_t limit, Output& output) {
  Scanner rows = table.ScanPrefix(prefix, std::min(limit, kRowsPerPage));
  for (size_t count = 0; count < limit; ++count) {
    const Row* row = rows.Next();
    if (row == nullptr) break;
    output.Write(RowLine(*row));
  }
  output.Flush();
}

}  // namespace calllog
