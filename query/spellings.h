// Numbers as users type them, and the other spellings under which a table may hold their calls.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "call_table/call_table.h"

namespace calllog {

// The party that a user means, as this table stores it: cleaned, and read by the table's country.
// Text that is no number stays as it is if the table has such a party, or if it cannot be mistaken
// for a number. Otherwise this throws UsageError, since "no calls" would mislead.
std::string ReadTypedParty(CallTable& table, const std::string& text);

// The other spellings of a result of ReadTypedParty that have calls in the period, in order.
std::vector<std::string> OtherSpellingsWithCalls(CallTable& table, const std::string& party,
                                                 const Period& period);

// Logs "PARTY is also stored as ...; CONSEQUENCE" for each party that has such spellings beside
// those in `parties`. Returns whether any has.
bool WarnOfOtherSpellings(CallTable& table, const std::vector<std::string>& parties,
                          const Period& period, std::string_view consequence);

// The first `most` parties with calls that begin with `start`.
std::vector<std::string> PartiesFrom(CallTable& table, const std::string& start, size_t most);

bool HasCalls(CallTable& table, const std::string& party, const Period& period = {});

}  // namespace calllog
