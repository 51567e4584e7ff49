#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rowkey/record.h"

namespace calllog {

// A record inside a RecordList. It lasts until the list changes.
class PackedRecord {
 public:
  // Reuses the memory of `record`.
  void UnpackInto(Record& record) const {
    const Header header = ReadHeader();
    const char* text = bytes_ + sizeof header;
    record.call.time = header.time;
    record.call.seconds = header.seconds;
    record.call.caller.assign(text, header.caller_size);
    record.call.callee.assign(text += header.caller_size, header.callee_size);
    record.fields.assign(text + header.callee_size, header.fields_size);
  }

  bool has_fields() const { return ReadHeader().fields_size > 0; }
  void Prefetch() const {
    __builtin_prefetch(bytes_);
    __builtin_prefetch(bytes_ + sizeof(Header) + 16);
  }

 private:
  friend class RecordList;

  // The three texts follow it. A row key has at most 32,767 bytes.
  struct Header {
    LocalTime time;
    uint32_t seconds;
    uint16_t caller_size;
    uint16_t callee_size;
    uint32_t fields_size;
  };

  explicit PackedRecord(const char* bytes) : bytes_(bytes) {}

  Header ReadHeader() const {
    Header header{};
    std::memcpy(&header, bytes_, sizeof header);
    return header;
  }

  const char* bytes_;
};

using Records = std::span<const PackedRecord>;

// Many records in one block of memory, in half the space that they take apart.
class RecordList {
 public:
  void Reserve(size_t records) { bytes_.reserve(records * kUsualRecordBytes); }

  void Add(const Call& call, std::string_view fields) {
    const PackedRecord::Header header{
        call.time, call.seconds, static_cast<uint16_t>(call.caller.size()),
        static_cast<uint16_t>(call.callee.size()), static_cast<uint32_t>(fields.size())};
    bytes_.append(reinterpret_cast<const char*>(&header), sizeof header);
    bytes_.append(call.caller).append(call.callee).append(fields);
    ++size_;
  }

  size_t size() const { return size_; }
  size_t memory() const { return bytes_.capacity(); }

  void AppendTo(std::vector<PackedRecord>& records) const {
    for (size_t start = 0; start < bytes_.size();) {
      records.push_back(PackedRecord(bytes_.data() + start));
      const PackedRecord::Header header = records.back().ReadHeader();
      start += sizeof header + header.caller_size + header.callee_size + header.fields_size;
    }
  }

  void ForEach(const auto& visit) const {
    Record record;
    for (const PackedRecord packed : all()) {
      packed.UnpackInto(record);
      visit(record);
    }
  }

  std::vector<PackedRecord> all() const {
    std::vector<PackedRecord> records;
    AppendTo(records);
    return records;
  }

 private:
  static constexpr size_t kUsualRecordBytes = sizeof(PackedRecord::Header) + 24;

  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace calllog
