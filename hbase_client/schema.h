#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

class TableName {
 public:
  // From NAME or NAMESPACE:NAME. Throws UsageError for one that HBase would refuse.
  explicit TableName(std::string_view text);

  const std::string& space() const { return space_; }
  const std::string& qualifier() const { return qualifier_; }
  // As HBase writes it: without the default namespace.
  std::string ToString() const;

 private:
  std::string space_ = "default";
  std::string qualifier_;
};

using Properties = std::map<std::string, std::string>;

struct FamilySchema {
  Properties attributes;     // HBase's own settings, by their names in its shell
  Properties configuration;  // free for anyone's use
};

// When read from a table, it holds as much as the store shows: an old gateway shows no families.
struct Schema {
  // Takes what matters from one attribute of the table's descriptor.
  void ReadAttribute(std::string_view key, const std::string& value);

  std::map<std::string, FamilySchema> families;
  bool hides_configuration = false;
  // Why it does, where another user or a later try would see the configuration.
  enum class Withheld { kNo, kDenied, kUnanswered } withheld = Withheld::kNo;
  std::vector<std::string> split_keys;  // shown only where it does
  std::vector<std::string> coprocessors;
  bool syncs_log = false;  // it is known to force its log to the disk for each write
};

}  // namespace calllog
