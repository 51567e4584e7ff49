// The output of `export`, for tests that check what a table exposes.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "query/export.h"
#include "tests/support/fake_call_table.h"

namespace calllog {

// Returns the sorted CSV lines of the calls in `period`, without the header.
inline std::vector<std::string> ExportLines(FakeCallTable& tables, const Period& period = {}) {
  std::string text;
  Output output([&](std::string_view lines) { text += lines; });
  Export(*tables.Open(CallTable::Purpose::kRead), period, output);
  std::vector<std::string> lines = Split(text, '\n');
  std::sort(lines.begin() + 1, lines.end() - 1);
  return {lines.begin() + 1, lines.end() - 1};
}

}  // namespace calllog
