#include "record/call_text.h"

#include "base/text.h"
#include "record/further_fields.h"
#include "record/party.h"
#include "rowkey/row_key.h"

namespace calllog {

void AppendCallLine(const Call& call, std::string& out) {
  AppendPartyField(call.caller, out);
  out += ',';
  AppendPartyField(call.callee, out);
  out += ',';
  AppendLongTime(call.time, out);
  out += ',';
  AppendDuration(call.seconds, out);
  out += '\n';
}

void AppendRecordLine(const Call& call, std::string_view fields, std::string& out) {
  AppendCallLine(call, out);
  out.back() = ',';
  if (!fields.empty()) {
    out += '"';
    for (const char c : fields) {
      if (c == '"') out += c;
      out += c;
    }
    out += '"';
  }
  out += '\n';
}

std::string Describe(const Record& record) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!text.empty()) text += '\n';
    text += fmt::format("  {:<18} {}", Printable(name), Printable(value));
  };
  std::string time;
  AppendLongTime(record.call.time, time);
  add("caller", record.call.caller);
  add("callee", record.call.callee);
  add("time", time);
  add("duration", fmt::format("{} s", record.call.seconds));
  ForEachField(record.fields, [&](std::string_view name, std::string_view value) {
    add(fmt::format("+ {}", name), value);
  });
  return text;
}

}  // namespace calllog
