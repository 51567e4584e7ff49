#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace calllog {

// The names in folders, each as it was when first asked for. A thousand logs in one folder then
// cost one listing.
class FolderIndex {
 public:
  // The entries whose names begin with `prefix`. A folder that does not exist has none.
  std::vector<std::filesystem::path> Find(const std::filesystem::path& folder,
                                          const std::string& prefix) {
    const std::set<std::string>& names = NamesIn(folder);
    std::vector<std::filesystem::path> found;
    for (auto name = names.lower_bound(prefix); name != names.end() && name->starts_with(prefix);
         ++name) {
      found.push_back(folder / *name);
    }
    return found;
  }

 private:
  const std::set<std::string>& NamesIn(const std::filesystem::path& folder) {
    const auto [known, is_new] = folders_.try_emplace(folder);
    if (!is_new) return known->second;
    std::error_code not_made_yet;
    for (const auto& entry : std::filesystem::directory_iterator(folder, not_made_yet)) {
      known->second.insert(entry.path().filename());
    }
    return known->second;
  }

  std::map<std::filesystem::path, std::set<std::string>> folders_;
};

}  // namespace calllog
