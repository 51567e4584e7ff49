#include "follower/folder_listing.h"

#include <cerrno>
#include <memory>
#include <string_view>
#include <system_error>

#include "base/error.h"

namespace calllog {

void ListFolder(const std::filesystem::path& folder,
                const std::function<void(int descriptor, const dirent& entry)>& visit) {
  const auto close = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()));
  while (stream) {
    errno = 0;
    const dirent* entry = readdir(stream.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(dirfd(stream.get()), *entry);
  }
  if (errno == 0 || errno == ENOENT) return;
  throw Error("cannot read the folder {}: {}", folder.string(),
              std::generic_category().message(errno));
}

}  // namespace calllog
