#include "rowkey/zone.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace calllog {

Zone::Zone(const std::string& name) : name_(name) {
  // The library also takes paths and "localtime", which mean other things on other machines.
  const bool portable = !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && !name.contains("..");
  if (!portable || !cctz::load_time_zone(name, &zone_)) {
    throw UsageError("'{}' is not an IANA time zone, such as UTC or Asia/Shanghai{}", name,
                     Suggestion(name, Names()));
  }
}

Zone Zone::OfThisMachine() {
  const char* variable = std::getenv("TZ");
  std::string_view setting = variable != nullptr ? variable : "/etc/localtime";
  Consume(setting, ":");
  std::string name(setting);
  if (name.starts_with('/')) {
    // With neither a variable nor the file, the C library uses UTC.
    if (!std::filesystem::exists(name)) return {};
    if (std::filesystem::is_symlink(name)) name = std::filesystem::read_symlink(name);
    constexpr std::string_view kFolder = "zoneinfo/";
    if (const size_t at = name.find(kFolder); at != std::string::npos) {
      name.erase(0, at + kFolder.size());
    }
  }
  try {
    return name.empty() || name == "Etc/UTC" ? Zone() : Zone(name);
  } catch (const UsageError&) {
    throw UsageError("this machine's time zone ({}) has no IANA name; give --timezone", name);
  }
}

std::vector<std::string> Zone::Names() {
  std::vector<std::string> names = {"UTC"};
  for (const std::string& line : Split(ReadFile("/usr/share/zoneinfo/zone1970.tab"), '\n')) {
    const std::vector<std::string> fields = Split(line, '\t');
    if (!line.starts_with('#') && fields.size() >= 3) names.push_back(fields[2]);
  }
  return names;
}

}  // namespace calllog
