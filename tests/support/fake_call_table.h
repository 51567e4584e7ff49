#pragma once

#include <memory>
#include <vector>

#include "tests/support/call_table_fixtures.h"
#include "tests/support/fake_clock.h"
#include "tests/support/fake_table.h"

namespace calllog {

// A table of calls in memory, on a fake clock. Each Open is like a process of its own.
struct FakeCallTable {
  std::unique_ptr<CallTable> Open(CallTable::Purpose purpose = CallTable::Purpose::kWrite) {
    return std::make_unique<CallTable>(main.Open(), companion.Open(), settings, purpose, retrier);
  }

  // Makes it a table of the Java pipeline. Call it before Open.
  void CreateWithoutLayout() { main.Create({.families = {{"f1", {}}, {"f2", {}}}}); }

  std::vector<Row> TimeRows() { return AllRows(companion, {.stop = "~"}); }

  FakeClock clock;
  FakeTable main;
  FakeTable companion;
  TableSettings settings{.store = {.location = "hbase://fake"}, .layout = {.zone = Zone()}};
  Retrier retrier{Millis(0)};
};

}  // namespace calllog
