#pragma once

#include "base/json.h"

namespace calllog::web {

using Json = nlohmann::ordered_json;

}  // namespace calllog::web
