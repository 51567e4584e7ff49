#include "follower/follow_state.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/json.h"

namespace calllog {
namespace {

constexpr int kVersion = 2;

// Calls `visit` with each key and its member.
void VisitKeys(auto& checkpoint, const auto& visit) {
  visit("name", checkpoint.name);
  visit("inode", checkpoint.inode);
  visit("modified", checkpoint.modified);
  visit("offset", checkpoint.position.next.offset);
  visit("lines", checkpoint.position.next.lines);
  visit("header_offset", checkpoint.position.header.offset);
  visit("header_lines", checkpoint.position.header.lines);
  visit("size_read", checkpoint.size_read);
  visit("head_size", checkpoint.head_size);
  visit("head_crc", checkpoint.head_crc);
  visit("tail_end", checkpoint.tail_end);
  visit("tail_crc", checkpoint.tail_crc);
  visit("is_log", checkpoint.is_log);
  visit("finished", checkpoint.finished);
}

}  // namespace

void to_json(nlohmann::json& json, const Checkpoint& checkpoint) {
  VisitKeys(checkpoint, [&]<typename Value>(const char* key, const Value& value) {
    if (value != Value()) json[key] = value;
  });
}

void from_json(const nlohmann::json& json, Checkpoint& checkpoint) {
  VisitKeys(checkpoint, [&](const char* key, auto& value) { value = json.value(key, value); });
  if (!json.contains("unended")) return;  // which version 1 has
  checkpoint.tail_end = checkpoint.position.next.offset;
  checkpoint.size_read = checkpoint.tail_end + json.at("unended").get<uint64_t>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LogPosition, since, folders, files)

FollowState::FollowState(std::filesystem::path path)
    : path_(std::move(path)), lock_(path_.string() + ".lock", O_RDWR | O_CREAT) {
  if (!lock_.TryLock()) {
    throw Error("another calllog uses {}; give each its own --state", path_.string());
  }
  if (!std::filesystem::exists(path_)) return;
  try {
    const auto stored = ParseJson(ReadFile(path_));
    if (stored.at("version").get<int>() > kVersion) {
      throw Error("{} was written by a later calllog; upgrade to read it", path_.string());
    }
    stored.at("topics").get_to(contents_.topics);
    contents_.tables = stored.value("tables", contents_.tables);
    contents_.clusters = stored.value("clusters", contents_.clusters);
    saved_ = contents_;
  } catch (const nlohmann::json::exception&) {
    throw Error(
        "{} is not a state file; name another with --state to read the files from their "
        "start, which stores no record twice",
        path_.string());
  }
}

void FollowState::Claim(const std::string& topic, const std::string& cluster) {
  if (contents_.clusters.try_emplace(topic, cluster).first->second == cluster) return;
  throw Error(
      "{} is about another Kafka cluster; name a new --state to send the files from their "
      "start, or remove \"clusters\" from it to go on where they were left",
      path_.string());
}

void FollowState::Save() {
  if (contents_ == saved_) return;
  const std::string next = path_.string() + ".new";
  const File file(next, O_WRONLY | O_CREAT | O_TRUNC);
  const nlohmann::json stored = {{"version", kVersion},
                                 {"clusters", contents_.clusters},
                                 {"topics", contents_.topics},
                                 {"tables", contents_.tables}};
  file.Write(DumpJson(stored, /*indent=*/0) + '\n');
  file.Sync();
  Rename(next, path_);
  saved_ = contents_;
}

}  // namespace calllog
