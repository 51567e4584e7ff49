#pragma once

#include <functional>
#include <thread>

#include "base/clock.h"

namespace calllog {

// Calls `chore` again and again, until the returned thread is destroyed. The chore must not throw,
// and returns the pause before its next call.
[[nodiscard]] std::jthread RepeatInBackground(Millis first_pause, std::function<Millis()> chore);

}  // namespace calllog
