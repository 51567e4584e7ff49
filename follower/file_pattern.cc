#include "follower/file_pattern.h"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "follower/folder_listing.h"

namespace calllog {
namespace {

namespace fs = std::filesystem;

// What upload tools and editors call a file until it is whole.
constexpr std::array<std::string_view, 8> kTemporaryEndings = {
    ".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".swp", "~"};

}  // namespace

std::optional<FilePattern> FilePattern::Of(const std::string& argument, const Paths& own) {
  std::error_code missing;
  const fs::file_status status = fs::status(argument, missing);
  if (argument == "-") return std::nullopt;
  if (fs::is_directory(status) || argument.ends_with('/')) return FilePattern(argument, "*", own);
  if (fs::exists(status) || argument.find_first_of("*?[") == std::string::npos) return std::nullopt;
  const fs::path path = argument;
  return FilePattern(path.has_parent_path() ? path.parent_path() : ".", path.filename(), own);
}

Paths FilePattern::Folders() const {
  std::error_code missing;
  if (fs::is_directory(folders_, missing)) return {folders_};
  glob_t found{};
  glob((folders_ / "").c_str(), GLOB_ONLYDIR, nullptr, &found);
  Paths folders;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    if (fs::is_directory(path, missing)) folders.emplace_back(path);
  }
  globfree(&found);
  return folders;
}

std::vector<std::string> FilePattern::Files() const {
  std::vector<std::string> files;
  std::optional<fs::path> inner_folder;
  for (const fs::path& folder : Folders()) {
    ListFolder(folder, [&](int /*descriptor*/, const dirent& entry) {
      if (!Matches(entry.d_name) || IsOwn(folder, entry.d_name)) return;
      const fs::path path = folder / entry.d_name;
      std::error_code gone;
      if (entry.d_type == DT_REG || fs::is_regular_file(path, gone)) {
        files.push_back(path);
      } else if (fs::is_directory(path, gone)) {
        inner_folder = path;
      }
    });
  }
  if (inner_folder) {
    log::Warning("{} is a folder, so it is skipped; '{}/*' names the files in such folders",
                 inner_folder->string(), text());
  }
  std::ranges::sort(files);
  return files;
}

bool FilePattern::Matches(const std::string& name) const {
  const auto unasked = [&](std::string_view ending) {
    return name.ends_with(ending) && !names_.ends_with(ending);
  };
  return fnmatch(names_.c_str(), name.c_str(), FNM_PERIOD) == 0 &&
         std::ranges::none_of(kTemporaryEndings, unasked);
}

bool FilePattern::IsOwn(const fs::path& folder, std::string_view name) const {
  return std::ranges::any_of(own_, [&](const fs::path& own) {
    std::error_code missing;
    return own.native().ends_with(name) && own.filename() == name &&
           fs::equivalent(fs::absolute(own).parent_path(), folder, missing);
  });
}

std::vector<std::string> Expanded(const std::vector<std::string>& arguments, const Paths& own) {
  std::vector<std::string> paths;
  for (const std::string& argument : arguments) {
    const auto pattern = FilePattern::Of(argument, own);
    std::vector<std::string> files = pattern ? pattern->Files() : std::vector{argument};
    if (files.empty()) throw Error("no file matches {}", pattern->text());
    std::ranges::move(files, std::back_inserter(paths));
  }
  return paths;
}

}  // namespace calllog
