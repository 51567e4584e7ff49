#include "record/record_text.h"

#include "base/text.h"

namespace calllog {
namespace {

// A zero, and a schema's number in four bytes, of which the first is zero in practice.
constexpr size_t kRegistryFrameBytes = 5;

bool HasRegistryFrame(std::string_view bytes) {
  return bytes.size() > kRegistryFrameBytes && bytes[0] == '\0' && bytes[1] == '\0' &&
         bytes.find_first_not_of('\0') < kRegistryFrameBytes;
}

// Zero if `bytes` do not begin with a UTF-8 character.
size_t SizeOfCharacter(std::string_view bytes) {
  for (size_t size = 1; size <= 4; ++size) {
    if (IsUtf8(bytes.substr(0, size))) return size;
  }
  return 0;
}

}  // namespace

RecordText::RecordText(const std::string& encoding) : encoding_(encoding) {
  if (!encoding.empty()) decoder_.emplace(encoding);
}

ParseStatus RecordText::Read(std::string_view& record) {
  oddity_.reset();
  if (HasRegistryFrame(record) && !encoding_.contains("32")) {
    record.remove_prefix(kRegistryFrameBytes);
    if (!record.starts_with("{\"") && !record.starts_with("{ ") && !record.starts_with("{\n")) {
      return Reject(Cause::kEncoding,
                    "the record is in the Schema Registry's framing, and is Avro or Protobuf; "
                    "calllog reads only JSON in it, so give the producer a JSON serializer");
    }
  }
  if (decoder_) record = Decode(record);
  while (record.ends_with('\n') || record.ends_with('\r')) record.remove_suffix(1);
  if (IsPlainAscii(record)) return {};
  if (!decoder_ && !IsUtf8(record)) record = Decode(record);
  Consume(record, kByteOrderMark);
  return CheckControlBytes(record);
}

std::string_view RecordText::Decode(std::string_view bytes) {
  decoded_.clear();
  if (decoder_) {
    decoder_->Reset();
  } else {
    Consume(bytes, kByteOrderMark);
  }
  while (!DecodeSome(bytes)) {
    decoded_ += IsJsonObject(std::string_view(decoded_).substr(0, 64)) ? "\\\\" : "\\";
    decoded_ += fmt::format("x{:02X}", static_cast<unsigned char>(bytes[0]));
    bytes.remove_prefix(1);
    if (oddity_) continue;
    oddity_ = {Cause::kEncoding,
               decoder_ ? "the bytes do not fit --encoding " + encoding_
                        : "the bytes are not UTF-8; name their encoding with --encoding"};
  }
  return decoded_;
}

// Stops, with false, at a stray byte.
bool RecordText::DecodeSome(std::string_view& bytes) {
  // The decoder makes room for all that it is given, at each stray byte again.
  constexpr size_t kBlockBytes = 1024;
  while (!bytes.empty()) {
    std::string_view block = bytes.substr(0, kBlockBytes);
    size_t taken = block.size();
    if (decoder_) {
      decoder_->Decode(block, decoded_);
      taken -= block.size();
    } else {
      taken = SizeOfCharacter(block);
      decoded_ += block.substr(0, taken);
    }
    if (taken == 0) return false;
    bytes.remove_prefix(taken);
  }
  return true;
}

// A NUL is a sign of damage. A line break outside quotes could hide a second call, except in JSON,
// which is checked whole.
ParseStatus RecordText::CheckControlBytes(std::string_view text) {
  const bool json = IsJsonObject(text);
  bool quoted = false;
  for (const char c : text) {
    quoted ^= c == '"';
    const bool line_break = c == '\n' || c == '\r';
    if (!IsControl(c) || c == '\t' || (line_break && (quoted || json))) continue;
    const bool fatal = line_break || c == '\0';
    if (!fatal && oddity_) continue;
    auto status = Reject(Cause::kControlBytes, "the record holds the control byte 0x{:02X}",
                         static_cast<int>(c));
    if (fatal) return status;
    oddity_ = status.rejection();
  }
  return {};
}

}  // namespace calllog
