#include "hbase_client/schema.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"

namespace calllog {
namespace {

bool IsName(std::string_view text, std::string_view other_characters) {
  const auto allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || other_characters.contains(c);
  };
  return !text.empty() && text[0] != '.' && text[0] != '-' && std::ranges::all_of(text, allowed);
}

}  // namespace

TableName::TableName(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon != std::string_view::npos) space_ = text.substr(0, colon);
  qualifier_ = text.substr(colon + 1);
  if (!IsName(space_, "_") || !IsName(qualifier_, "_-.")) {
    throw UsageError("'{}' is not a table's name: [NAMESPACE:]NAME, of letters, digits and _",
                     text);
  }
}

void Schema::ReadAttribute(std::string_view key, const std::string& value) {
  if (Lower(key).starts_with("coprocessor$")) coprocessors.push_back(value);
  if (key == "DURABILITY") syncs_log = Lower(value) == "fsync_wal";
}

std::string TableName::ToString() const {
  return space_ == "default" ? qualifier_ : space_ + ':' + qualifier_;
}

}  // namespace calllog
