#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "record/rejection.h"

namespace calllog {

// The members of one JSON object, as names with text values. The member b of a nested object a is
// named a.b. A number keeps the digits that it was written with, null is empty, and an array stays
// JSON. What is read lasts until the next reading.
class JsonRecord {
 public:
  JsonRecord();
  ~JsonRecord();

  // The object under the key "fields" stays JSON too.
  ParseStatus Read(std::string_view json);

  // Gives what is under `path`, such as payload.after: a string's text, or an object's JSON.
  ParseStatus Unwrap(std::string_view json, std::string_view path, std::string& inner);

  std::span<const std::string_view> values() const;
  // Whether a value was a string, a number or null.
  bool IsPlain(size_t index) const;

  std::vector<std::string_view> Names() const;
  // Equal for the objects that have the same names in the same order.
  const std::string& shape() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace calllog
