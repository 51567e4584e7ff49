// The further fields of a record, in the canonical JSON that rowkey/record.h describes. All of this
// is safe to use from several threads. Empty `fields` means that there are none.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

inline constexpr size_t kMaxFields = 1000;
inline constexpr size_t kMaxFieldNameBytes = 256;
inline constexpr size_t kMaxFieldsBytes = size_t{100} << 10;  // of the JSON

// A column or key of this name may hold a record's further fields as a JSON object.
inline constexpr std::string_view kNestedFieldsName = "fields";

// Visits the fields in the order of their names. The views last for that visit. Throws Error if
// `fields` is damaged.
void ForEachField(std::string_view fields,
                  const std::function<void(std::string_view name, std::string_view value)>& visit);

// Throws Error if `fields` is damaged.
std::optional<std::string> FieldValue(std::string_view fields, std::string_view name);

// Whether `json` can be stored as it is: it is canonical, and within the limits.
bool IsCanonical(std::string_view json);

// Writes the fields of records that have the same names. Empty values are left out.
class FieldEncoder {
 public:
  FieldEncoder() = default;
  // The names are distinct and UTF-8, but for empty ones, whose values are left out.
  explicit FieldEncoder(std::span<const std::string> names);

  // `values` has one for each name. They are UTF-8.
  void Encode(std::span<const std::string_view> values, std::string& fields) const;

 private:
  struct Key {
    size_t index = 0;  // of its value
    std::string json;  // all that lies between the value before and its own, and then padding
    size_t size = 0;   // without the padding
  };

  std::vector<Key> keys_;  // in the order of their names
  size_t key_bytes_ = 0;
};

using FieldMap = std::map<std::string, std::string>;

// The same for one record.
std::string EncodeFields(const FieldMap& fields);

// `name`, or else the first of name_2, name_3 and so on that `taken` does not contain.
template <typename Container>
std::string UnusedName(const std::string& name, const Container& taken) {
  std::string unused = name;
  for (int count = 2; taken.contains(unused); ++count) unused = name + '_' + std::to_string(count);
  return unused;
}

}  // namespace calllog
