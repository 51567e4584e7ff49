#include "maintenance/findings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"

namespace calllog {
namespace {

constexpr size_t kExamples = 3;

struct FaultName {
  const char* key;
  const char* words;
};

constexpr std::array<FaultName, kFaultKinds> kNames = {{
    {"missing_mirror", "caller rows without their mirror"},
    {"missing_caller_row", "mirrors without their caller row"},
    {"wrong_salt", "rows under the wrong salt"},
    {"old_spelling", "keys in an old spelling"},
    {"wrong_cells", "rows with missing or wrong cells"},
    {"classic_cells", "rows with all six cells in a lean table"},
    {"not_a_call", "keys that are not calls"},
    {"missing_time_row", "calls without their time row"},
    {"missing_record", "rows that lack a record of their call"},
    {"erased", "rows of erased calls"},
}};

}  // namespace

void Findings::Add(Fault fault, const std::string& key) {
  OfKind& kind = faults.at(static_cast<size_t>(fault));
  if (++kind.rows <= kExamples) kind.examples.push_back(Printable(key));
}

uint64_t Findings::total() const {
  uint64_t sum = 0;
  for (const OfKind& kind : faults) sum += kind.rows;
  return sum;
}

std::string Findings::Summary(bool repaired) const {
  if (total() == 0) return "no faults";
  const uint64_t left_alone = count(Fault::kNotACall) + count(Fault::kClassicCells);
  std::string summary = "found " + Counted(total(), "fault");
  if (repaired) {
    summary += "; repaired " + Counted(repaired_rows, "row");
  } else if (total() > left_alone) {
    summary += "; verify --repair fixes them";
  }
  if (left_alone > 0) summary += "; foreign cells, and keys that are not calls, are left alone";
  return summary;
}

std::string Findings::ToText() const {
  std::string text;
  const auto line = [&](uint64_t number, std::string_view what) {
    text += fmt::format("{:>13}  {}\n", fmt::format("{}", fmt::group_digits(number)), what);
  };
  for (const auto& [bucket, rows] : rows_in_bucket) {
    line(rows, fmt::format("rows in bucket {:02}", bucket));
  }
  text += '\n';
  for (size_t kind = 0; kind < kFaultKinds; ++kind) {
    line(faults.at(kind).rows, kNames.at(kind).words);
    for (const std::string& key : faults.at(kind).examples) {
      text += fmt::format("{:17}{}\n", "", key);
    }
  }
  return text;
}

std::string Findings::ToJson() const {
  auto json = nlohmann::ordered_json::object();
  for (const auto& [bucket, rows] : rows_in_bucket) {
    json["buckets"][fmt::format("{:02}", bucket)] = rows;
  }
  for (size_t kind = 0; kind < kFaultKinds; ++kind) {
    json["faults"][kNames.at(kind).key] = faults.at(kind).rows;
    json["examples"][kNames.at(kind).key] = faults.at(kind).examples;
  }
  json["repaired_rows"] = repaired_rows;
  return DumpJson(json, /*indent=*/2) + '\n';
}

}  // namespace calllog
