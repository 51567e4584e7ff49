#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/stop.h"

namespace calllog {

// Names by number. A name may be empty.
using Contacts = std::map<std::string, std::string>;

// Reads a number and a name from each row, in either order or as a header says. Numbers are read
// as people type them, and as a table of `country` stores them. Throws Error with the line of
// whatever is ambiguous.
Contacts ReadContacts(const std::filesystem::path& path, const std::string& encoding,
                      const Stop& stop, const std::string& country = "");

}  // namespace calllog
