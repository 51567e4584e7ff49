#pragma once

#include <string>

#include "record/dead_letter.h"
#include "rowkey/layout.h"

namespace calllog {

// Says what a rejected record looks like, and which option would read it if the record settles
// that. The letter's header may be one that a Parser refuses; its rejection then does not matter.
std::string Diagnose(const DeadLetter& letter, const Layout& layout);

}  // namespace calllog
