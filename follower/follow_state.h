#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/file.h"
#include "follower/checkpoint.h"
#include "follower/file_pattern.h"

namespace calllog {

// The state file of `ship` and `replay --follow`. docs/format.md has its JSON.
class FollowState {
 public:
  // By the absolute path or pattern.
  using Positions = std::map<std::string, LogPosition>;

  // Throws Error if the file is damaged, or another process has it.
  explicit FollowState(std::filesystem::path path);

  // The files that a state at `path` is kept in.
  static Paths FilesOf(const std::string& path) { return {path, path + ".lock", path + ".new"}; }

  Positions& OfTopic(const std::string& topic) { return contents_.topics[topic]; }
  Positions& OfTable(const std::string& table) { return contents_.tables[table]; }

  // Throws Error if the topic's positions are those of another cluster.
  void Claim(const std::string& topic, const std::string& cluster);

  // Replaces the file, atomically and durably, if anything has changed.
  void Save();

 private:
  struct Contents {
    bool operator==(const Contents&) const = default;

    std::map<std::string, std::string> clusters;  // by topic
    std::map<std::string, Positions> topics;
    std::map<std::string, Positions> tables;
  };

  const std::filesystem::path path_;
  const File lock_;
  Contents contents_;
  Contents saved_;
};

}  // namespace calllog
