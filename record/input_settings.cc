#include "record/input_settings.h"

#include "record/format.h"

namespace calllog {

InputSettings InputSettings::OverriddenBy(const InputSettings& other) const {
  InputSettings merged = *this;
  const auto take = [&](const InputSettings& stronger) {
    // What one of them must not keep, the other cannot bring back.
    const std::string dropped = merged.drop;
    for (const auto& [name, member] : kTextSettings) {
      if (!(stronger.*member).empty()) merged.*member = stronger.*member;
    }
    if (!dropped.empty() && dropped != merged.drop) merged.drop += ',' + dropped;
    for (const auto& [name, member] : kFlagSettings) merged.*member |= stronger.*member;
  };
  if (!other.format.empty()) take(LoadFormat(other.format).settings);
  take(other);
  if (!other.header.empty()) merged.header = other.header;
  return merged;
}

}  // namespace calllog
