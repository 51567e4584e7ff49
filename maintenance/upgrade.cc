#include "maintenance/upgrade.h"

#include <mutex>

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "call_table/record_scan.h"
#include "maintenance/verify.h"

namespace calllog {

Findings Upgrade(CallTable& table, Millis grace) {
  table.BeginTimeView();
  log::Info("writing the time rows");
  uint64_t written = 0;
  {
    std::mutex mutex;
    ProgressBar progress;
    ScanRecords(table, {}, [&](const RecordList& records) {
      table.WriteTimeRows(records.all());
      const std::lock_guard lock(mutex);
      progress.Show(written += records.size(), 0, 0);
    });
  }
  log::Info("wrote those of {}; verifying all rows", Counted(written, "record"));
  Findings findings = Verify(table, {.repair = true, .grace = grace, .unfinished_time_view = true});
  table.FinishTimeView();
  return findings;
}

}  // namespace calllog
