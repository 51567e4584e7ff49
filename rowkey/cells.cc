#include "rowkey/cells.h"

#include <fmt/format.h>

#include "base/sha256.h"

namespace calllog {

std::string FieldsColumn(std::string_view fields) {
  // The hash needs only to tell apart the records of one call.
  constexpr size_t kHashDigits = 14;
  std::string name(kFieldsPrefix);
  AppendSha256(fields, kHashDigits, name);
  return name;
}

std::span<const Column> CellMaker::CellsOf(const Call& call, std::string_view fields,
                                           RowKind kind) {
  columns_.clear();
  if (!fields.empty()) {
    fields_column_ = FieldsColumn(fields);
    columns_.push_back({fields_column_, fields});
  }
  if (kind != RowKind::kTime) {
    AddCallColumns(call, kind == RowKind::kCaller);
  } else if (columns_.empty()) {
    columns_.push_back({"-", ""});  // a row needs a cell
  }
  return columns_;
}

void CellMaker::AddCallColumns(const Call& call, bool by_caller) {
  const fmt::format_int millis(layout_.zone.ToEpochSeconds(call.time) * 1000);
  instant_.assign(millis.data(), millis.size());
  if (layout_.cells == CellSet::kLean) {
    columns_.push_back({kInstantColumn, instant_});
    return;
  }
  time_.clear();
  (by_caller ? AppendLongTime : AppendCompactTime)(call.time, time_);
  duration_.clear();
  AppendDuration(call.seconds, duration_);
  columns_.insert(columns_.end(), {{"build_time", time_},
                                   {kInstantColumn, instant_},
                                   {"call1", by_caller ? call.caller : call.callee},
                                   {"call2", by_caller ? call.callee : call.caller},
                                   {"duration", duration_},
                                   {"flag", by_caller ? "1" : "0"}});
}

}  // namespace calllog
