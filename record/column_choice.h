#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "record/input_settings.h"

namespace calllog {

// The parts of a call. A date is there only if it stands apart from its time.
enum Part { kCallerPart, kCalleePart, kTimePart, kDurationPart, kDatePart };
inline constexpr std::array kNeededParts = {kCallerPart, kCalleePart, kTimePart, kDurationPart};
inline constexpr std::array<std::string_view, 5> kPartNames = {"caller", "callee", "time",
                                                               "duration", "date"};

// The part that a name stands for without any option, in any case.
std::optional<Part> PartNamed(std::string_view name);

// The part that switches usually mean by a name, such as src or Calling Number. This is for advice
// and for warning of a mistake; no record is read by it.
std::optional<Part> PartSuggestedBy(std::string_view name);

// What the settings `columns` and `drop` say.
struct ColumnChoice {
  // What becomes of the fields after those that `positions` lists.
  enum class Rest { kNone, kDropped, kKept };

  // caller=src, or call_id=uniqueid for a further field.
  struct Source {
    std::string name;
    std::string column;
  };

  // Throws UsageError.
  explicit ColumnChoice(const InputSettings& settings);

  // In any case. Dropping a drops a.b too.
  bool Drops(std::string_view name) const;

  std::vector<std::string> positions;  // "-" for a field that is left out
  Rest rest = Rest::kNone;
  std::vector<Source> sources;  // never beside `positions`
  std::vector<std::string> dropped;
};

}  // namespace calllog
