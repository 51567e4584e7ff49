#include "web/live_table.h"

namespace calllog::web {

std::shared_ptr<CallTable> LiveTable::Get() {
  std::shared_ptr<CallTable> table;
  bool check_layout = false;
  turns_.Run([&] {
    if (!table_)
      table_ = std::make_shared<CallTable>(settings_, CallTable::Purpose::kRead, retrier_);
    if (refresh_.Due()) table_->Refresh();
    check_layout = layout_check_.Due();
    table = table_;
  });
  // Other requests need not wait for HBase's master.
  if (!check_layout || !table->LayoutChanged()) return table;
  turns_.Run([&] { table_.reset(); });
  return Get();
}

}  // namespace calllog::web
