// A caller or callee, from text and back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "record/rejection.h"

namespace calllog {

inline constexpr size_t kMaxPartyBytes = 64;
inline constexpr std::string_view kAnonymous = "anonymous";

// Cleans a number of the spaces, dashes, brackets and ".0" that people and spreadsheets add. With
// `any_party`, text that is no number is taken as it is, and no text is "anonymous". `role` names
// the party in a rejection.
ParseStatus CleanParty(std::string_view text, bool any_party, std::string_view role,
                       std::string& party);

// As CleanParty leaves a number: digits, perhaps after a plus.
constexpr bool IsPhoneNumber(std::string_view party) {
  Consume(party, "+");
  return AllDigits(party);
}

// The number in a party that CleanParty took as it is, if a person would read it as one:
// 0171/5550001, 212.555.0123, tel:+49..., digits of any script, invisible marks. Records are not
// read so freely, because a switch's party of that form may be something else.
std::optional<std::string> NumberAsTyped(std::string_view party);

// Whether a party that is not a number seems meant as one, or as a pattern for some: +49171*,
// 555O001. A service code such as *97 does not.
bool ResemblesNumber(std::string_view party);

// Appends a CSV field that CleanParty reads back, and that a spreadsheet does not run as a formula.
void AppendPartyField(std::string_view party, std::string& out);

}  // namespace calllog
