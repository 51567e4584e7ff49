#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace calllog {

using Paths = std::vector<std::filesystem::path>;

// The files of a folder, or those that a pattern with a shell's wildcards names. Hidden files and
// temporary names count only where the pattern asks for them.
class FilePattern {
 public:
  // Nothing if `argument` names one file. `own` are files that the command itself writes.
  static std::optional<FilePattern> Of(const std::string& argument, const Paths& own);

  // Those that exist now.
  Paths Folders() const;
  // In the order of their paths. Warns of folders among them, which are not entered.
  std::vector<std::string> Files() const;

  bool Matches(const std::string& name) const;
  bool IsOwn(const std::filesystem::path& folder, std::string_view name) const;

  std::string text() const { return folders_ / names_; }

 private:
  FilePattern(std::filesystem::path folders, std::string names, Paths own)
      : folders_(std::move(folders)), names_(std::move(names)), own_(std::move(own)) {}

  std::filesystem::path folders_;
  std::string names_;
  Paths own_;
};

// The arguments, with its files in place of each folder and pattern. Throws Error for one that has
// none.
std::vector<std::string> Expanded(const std::vector<std::string>& arguments, const Paths& own);

}  // namespace calllog
