#include "record/dead_letter.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/base64.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace calllog {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kNewestVersion = 2;

// The first release would ignore a setting that it lacks. A value that it lacks, it refuses.
int VersionFor(const InputSettings& settings) {
  const InputSettings of_version_1{.columns = settings.columns,
                                   .time_format = settings.time_format,
                                   .input_timezone = settings.input_timezone,
                                   .encoding = settings.encoding,
                                   .any_party = settings.any_party};
  return settings == of_version_1 ? 1 : kNewestVersion;
}

void PutBytes(const std::string& key, const std::string& bytes, Json& object) {
  if (IsUtf8(bytes)) {
    object[key] = bytes;
  } else {
    object[key + "_base64"] = ToBase64(bytes);
  }
}

std::optional<std::string> GetBytes(const std::string& key, const nlohmann::json& object) {
  if (object.contains(key)) return object.at(key).get<std::string>();
  if (!object.contains(key + "_base64")) return std::nullopt;
  if (auto bytes = FromBase64(object.at(key + "_base64").get<std::string>())) return bytes;
  throw Error("{}_base64 is not base64", key);
}

Json SettingsToJson(const InputSettings& settings) {
  Json stored = Json::object();
  for (const auto& [name, member] : kTextSettings) {
    if (!(settings.*member).empty()) PutBytes(std::string(name), settings.*member, stored);
  }
  for (const auto& [name, member] : kFlagSettings) {
    if (settings.*member) stored[std::string(name)] = true;
  }
  if (!settings.header.empty()) PutBytes("header", settings.header, stored);
  return stored;
}

InputSettings SettingsOf(const nlohmann::json& stored) {
  InputSettings settings;
  for (const auto& [name, member] : kTextSettings) {
    settings.*member = GetBytes(std::string(name), stored).value_or("");
  }
  for (const auto& [name, member] : kFlagSettings) {
    settings.*member = stored.value(std::string(name), false);
  }
  settings.header = GetBytes("header", stored).value_or("");

  // Version 1 named its two formats, and took their times to be in the table's zone.
  settings.format = stored.value("format", "");
  if (settings.format.empty()) return settings;
  if (settings.format != "asterisk" && settings.format != "freeswitch") {
    throw Error("not a dead letter: its format is neither asterisk nor freeswitch");
  }
  settings = settings.Resolved();
  settings.needs_input_timezone = false;
  return settings;
}

}  // namespace

std::string DeadLetter::ToJson() const {
  const InputSettings resolved = settings.Resolved();
  Json letter = {{"version", VersionFor(resolved)},
                 {"origin", origin},
                 {"cause", Name(rejection.cause)},
                 {"detail", rejection.detail}};
  PutBytes("raw", raw, letter);
  letter["settings"] = SettingsToJson(resolved);
  return DumpJson(letter);
}

DeadLetter DeadLetter::FromJson(std::string_view json) {
  try {
    const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
      if (depth > 8) throw Error("not a dead letter: it is nested too deeply");
      return true;
    };
    const auto stored = nlohmann::json::parse(json, shallow);
    if (const int version = stored.at("version").get<int>(); version > kNewestVersion) {
      throw Error("the dead letter has version {}; upgrade calllog to read it", version);
    }
    auto raw = GetBytes("raw", stored);
    if (!raw) throw Error("not a dead letter: it lacks raw");
    return {.raw = std::move(*raw),
            .origin = stored.at("origin").get<std::string>(),
            .settings = SettingsOf(stored.at("settings"))};
  } catch (const nlohmann::json::exception& error) {
    throw Error("not a dead letter: {:.200}", error.what());
  }
}

}  // namespace calllog
