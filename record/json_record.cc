#include "record/json_record.h"

#include <simdjson.h>

#include <algorithm>

#include "base/text.h"
#include "record/byte_search.h"
#include "record/further_fields.h"

namespace calllog {
namespace {

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

constexpr char kEndOfName = '\xFF';  // not in any UTF-8
constexpr int kMostLevels = 16;      // deeper objects stay JSON

std::string_view TokenOf(ondemand::value value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

std::string_view GetRawJson(ondemand::value value) {
  if (value.type() == json_type::array) return ondemand::array(value.get_array()).raw_json();
  return ondemand::object(value.get_object()).raw_json();
}

ParseStatus RejectMalformed(const simdjson::simdjson_error& error) {
  return Reject(Cause::kJson, "the record is not one whole JSON object: {}", error.what());
}

}  // namespace

class JsonRecord::Reader {
 public:
  ondemand::document Open(std::string_view json) {
    padded_.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
    // Values point into it, so it must not grow later.
    if (minified_.size() < padded_.size()) minified_.resize(padded_.size());
    minified_size_ = 0;
    has_escapes_ = json.contains('\\');
    return parser_.iterate(padded_.data(), json.size(), padded_.size());
  }

  // False past a limit.
  bool AddMembers(ondemand::object object, const std::string& prefix, int level) {
    for (ondemand::field field : object) {
      const std::string_view key = KeyOf(field);
      if (prefix.size() + key.size() > kMaxFieldNameBytes || values.size() == kMaxFields) {
        return false;
      }
      ondemand::value value = field.value();
      const json_type type = value.type();
      if (type == json_type::object && level < kMostLevels &&
          (level > 0 || key != kNestedFieldsName)) {
        if (!AddMembers(value.get_object(), prefix + std::string(key) + '.', level + 1)) {
          return false;
        }
        continue;
      }
      if (level > 0) shape += prefix;
      (shape += key) += kEndOfName;
      values.push_back(TextOf(value, type));
    }
    return true;
  }

  std::string shape;
  std::vector<std::string_view> values;
  std::vector<size_t> not_plain;

 private:
  // Without escapes, a string is its own text, and need not be copied.
  std::string_view KeyOf(ondemand::field& field) const {
    if (has_escapes_) return field.unescaped_key();
    const char* const key = field.key().raw();
    return {key, FindByte(key, padded_.data() + padded_.size(), '"')};
  }

  std::string_view TextOf(ondemand::value value, json_type type) {
    if (type == json_type::string) {
      if (has_escapes_) return value.get_string();
      const std::string_view token = TokenOf(value);
      // Only a string that has been taken is checked for what follows it.
      return {ondemand::raw_json_string(value.get_raw_json_string()).raw(), token.size() - 2};
    }
    if (type == json_type::number) return TokenOf(value);
    if (type == json_type::object || type == json_type::array) {
      not_plain.push_back(values.size());
      return Minified(GetRawJson(value));
    }
    const std::string_view word = TokenOf(value);
    if (word == "null") return {};
    if (word != "true" && word != "false") throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    not_plain.push_back(values.size());
    return word;
  }

  std::string_view Minified(std::string_view json) {
    char* start = minified_.data() + minified_size_;
    size_t size = 0;
    if (const auto error = simdjson::minify(json.data(), json.size(), start, size)) {
      throw simdjson::simdjson_error(error);
    }
    minified_size_ += size;
    return {start, size};
  }

  ondemand::parser parser_;
  std::string padded_;
  std::string minified_;
  size_t minified_size_ = 0;
  bool has_escapes_ = false;
};

JsonRecord::JsonRecord() : reader_(std::make_unique<Reader>()) {}
JsonRecord::~JsonRecord() = default;

ParseStatus JsonRecord::Read(std::string_view json) {
  reader_->shape.clear();
  reader_->values.clear();
  reader_->not_plain.clear();
  try {
    ondemand::document document = reader_->Open(json);
    if (!reader_->AddMembers(document.get_object(), "", 0)) {
      return Reject(Cause::kTooLong, "the JSON object has over {} keys, or a key of over {} bytes",
                    kMaxFields, kMaxFieldNameBytes);
    }
    if (document.current_location().error() == simdjson::SUCCESS) {
      return Reject(Cause::kJson, "text follows the JSON object");
    }
  } catch (const simdjson::simdjson_error& error) {
    return RejectMalformed(error);
  }
  return {};
}

ParseStatus JsonRecord::Unwrap(std::string_view json, std::string_view path, std::string& inner) {
  size_t found = 0;
  // Goes through all of an object, because a second record must not hide in it or after it.
  const auto search = [&](const auto& self, ondemand::object object,
                          std::string_view wanted) -> void {
    for (ondemand::field field : object) {
      std::string_view rest = wanted;
      if (!Consume(rest, field.unescaped_key())) continue;
      ondemand::value value = field.value();
      const json_type type = value.type();
      if (rest.empty() && (type == json_type::string || type == json_type::object)) {
        inner =
            type == json_type::string ? std::string_view(value.get_string()) : GetRawJson(value);
        ++found;
      } else if (type == json_type::object && Consume(rest, ".")) {
        self(self, value.get_object(), rest);
      }
    }
  };
  try {
    ondemand::document document = reader_->Open(json);
    search(search, document.get_object(), path);
    if (document.current_location().error() == simdjson::SUCCESS) {
      return Reject(Cause::kJson, "text follows the JSON object");
    }
  } catch (const simdjson::simdjson_error& error) {
    return RejectMalformed(error);
  }
  if (found == 1) return {};
  return Reject(Cause::kJson, "the JSON object has {} object or text under \"{}\" to unwrap",
                found == 0 ? "no" : "more than one", path);
}

std::span<const std::string_view> JsonRecord::values() const { return reader_->values; }

bool JsonRecord::IsPlain(size_t index) const {
  return !std::ranges::contains(reader_->not_plain, index);
}

std::vector<std::string_view> JsonRecord::Names() const {
  std::vector<std::string_view> names;
  for (std::string_view rest = shape(); !rest.empty();) {
    names.push_back(rest.substr(0, rest.find(kEndOfName)));
    rest.remove_prefix(names.back().size() + 1);
  }
  return names;
}

const std::string& JsonRecord::shape() const { return reader_->shape; }

}  // namespace calllog
