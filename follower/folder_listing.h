#pragma once

#include <dirent.h>

#include <filesystem>
#include <functional>

namespace calllog {

// Calls `visit` for each entry of a folder, with the folder's descriptor. A folder that does not
// exist has none. Throws Error for one that cannot be read.
void ListFolder(const std::filesystem::path& folder,
                const std::function<void(int descriptor, const dirent& entry)>& visit);

}  // namespace calllog
