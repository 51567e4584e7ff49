#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "record/decoder.h"
#include "record/rejection.h"

namespace calllog {

// Turns the bytes of one record into UTF-8, without its framing and its line end. A byte that does
// not fit the encoding becomes the four characters \xNN, so that it costs neither the call nor
// itself.
class RecordText {
 public:
  // An empty `encoding` is UTF-8. Throws UsageError.
  explicit RecordText(const std::string& encoding);

  // The new `record` lasts until the next call.
  ParseStatus Read(std::string_view& record);

  // What was odd about the last record: stray bytes, or control bytes. In a further field that does
  // no harm. If the record cannot be taken apart, it is the likely cause.
  const std::optional<Rejection>& oddity() const { return oddity_; }

 private:
  std::string_view Decode(std::string_view bytes);
  bool DecodeSome(std::string_view& bytes);
  ParseStatus CheckControlBytes(std::string_view text);

  std::string encoding_;
  std::optional<Decoder> decoder_;
  std::string decoded_;
  std::optional<Rejection> oddity_;
};

// Whether the text of a record is JSON rather than a delimited line.
inline bool IsJsonObject(std::string_view text) { return Trim(text).starts_with('{'); }

}  // namespace calllog
