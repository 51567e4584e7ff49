#include "record/record_reader.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "record/raw_record.h"

namespace calllog {

RecordReader::RecordReader(InputSettings stated, Layout layout, bool dead_letters)
    : layout_(std::move(layout)), dead_letters_(dead_letters), stated_{std::move(stated)} {
  stated_.parser.emplace(stated_.settings, layout_);
}

void RecordReader::Read(std::string_view bytes, std::string_view header, const Origin& origin,
                        RecordSink& sink) {
  if (dead_letters_) {
    ReadLetter(bytes, origin, sink);
  } else {
    ReadBy(ReadingFor(header), bytes, origin, sink);
  }
}

void RecordReader::ReadLetter(std::string_view json, const Origin& origin, RecordSink& sink) {
  DeadLetter letter;
  try {
    letter = DeadLetter::FromJson(json);
  } catch (const Error& error) {
    Rejection rejection{Cause::kJson, error.what()};
    sink.Reject({std::string(json), origin(), std::move(rejection), stated_.settings});
    return;
  }
  ReadBy(
      ReadingWith(letter.settings.OverriddenBy(stated_.settings)), letter.raw,
      [&] { return letter.origin; }, sink);
}

void RecordReader::ReadBy(Reading& reading, std::string_view bytes, const Origin& origin,
                          RecordSink& sink) {
  const ParseStatus status = [&] {
    if (!reading.parser) return Reject(Cause::kFieldCount, "{}", reading.refusal);
    if (!bytes.starts_with(kCutOffMark)) return reading.parser->Parse(bytes, record_);
    if (bytes.size() > kMaxRecordBytes)
      return Reject(Cause::kTooLong, "this is a piece of a line that is longer than 512 KiB");
    return Reject(Cause::kControlBytes,
                  "this may be only a part of a line; if it is whole, remove the mark before it");
  }();
  if (status.ok()) {
    sink.Accept(record_);
  } else {
    sink.Reject({std::string(bytes), origin(), status.rejection(), reading.settings});
  }
}

RecordReader::Reading& RecordReader::ReadingFor(std::string_view header) {
  if (header.empty()) return stated_;
  const auto known = std::ranges::find_if(
      others_, [&](const Reading& reading) { return reading.settings.header == header; });
  if (known != others_.end()) return *known;
  InputSettings settings = stated_.settings;
  settings.header = header;
  return ReadingWith(settings);
}

RecordReader::Reading& RecordReader::ReadingWith(const InputSettings& settings) {
  constexpr size_t kMostReadings = 32;
  const auto known = std::ranges::find(others_, settings, &Reading::settings);
  if (known != others_.end()) return *known;
  if (others_.size() == kMostReadings) others_.pop_back();
  Reading& reading = others_.emplace_front();
  reading.settings = settings;
  try {
    reading.parser.emplace(settings, layout_);
  } catch (const Error& error) {
    reading.refusal = error.what();
  }
  return reading;
}

}  // namespace calllog
