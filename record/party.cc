#include "record/party.h"

#include <arpa/inet.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace calllog {
namespace {

// Word processors turn spaces and dashes into these: no-break spaces, hyphens and the en dash.
bool ConsumeTypographic(std::string_view& text) {
  for (const std::string_view mark : {"\u00A0", "\u202F", "\u2010", "\u2011", "\u2013"}) {
    if (Consume(text, mark)) return true;
  }
  return false;
}

bool CleanNumber(std::string_view text, std::string& number) {
  text = Trim(text);
  // Two ways in which spreadsheets keep a number as text: '0123 and ="0123".
  if (!Consume(text, "'") && text.size() > 2 && text.ends_with('"') && Consume(text, "=\"")) {
    text.remove_suffix(1);
  }
  if (text.ends_with(".0")) text.remove_suffix(2);
  if (text.starts_with('-')) return false;
  number.clear();
  while (!text.empty()) {
    const char c = text[0];
    if (IsDigit(c) || (c == '+' && number.empty())) {
      number += c;
    } else if (c != ' ' && c != '-' && c != '(' && c != ')' && c != '[' && c != ']') {
      if (ConsumeTypographic(text)) continue;
      return false;
    }
    text.remove_prefix(1);
  }
  return !number.empty() && IsDigit(number.back());
}

// Such as 1.38E+10.
bool IsRounded(std::string_view text) {
  const size_t exponent = std::min(text.find("E+"), text.find("e+"));
  return exponent != std::string_view::npos && IsDigit(text[0]) &&
         text.find_first_not_of("0123456789.,") == exponent && AllDigits(text.substr(exponent + 2));
}

// An apostrophe goes before text that would start a formula, or that would lose its own apostrophe.
bool NeedsGuard(std::string_view text) {
  const size_t start = text.find_first_not_of("' \t\r\n");
  return start != std::string_view::npos &&
         std::string_view("=+-@").contains(text.substr(start, 1));
}

// With the digits of any script as ASCII ones, with plain spaces and dashes, and without invisible
// marks. Other characters beyond ASCII become question marks.
std::string AsAscii(std::string_view text) {
  constexpr UChar32 kFullWidth = U'！' - '!';
  const auto wide = icu::UnicodeString::fromUTF8(text);
  std::string ascii;
  for (int32_t i = 0; i < wide.length(); i = wide.moveIndex32(i, 1)) {
    UChar32 c = wide.char32At(i);
    if (c > kFullWidth + ' ' && c <= kFullWidth + '~') c -= kFullWidth;
    switch (u_charType(c)) {
      case U_FORMAT_CHAR: break;
      case U_DECIMAL_DIGIT_NUMBER: ascii += static_cast<char>('0' + u_charDigitValue(c)); break;
      case U_SPACE_SEPARATOR: ascii += ' '; break;
      case U_DASH_PUNCTUATION: ascii += '-'; break;
      default: ascii += c < 0x80 ? static_cast<char>(c) : '?';
    }
  }
  return ascii;
}

}  // namespace

ParseStatus CleanParty(std::string_view text, bool any_party, std::string_view role,
                       std::string& party) {
  if (AllDigits(text)) {
    party = text;
  } else if (!CleanNumber(text, party)) {
    if (std::ranges::any_of(text, IsControl)) {
      return Reject(Cause::kControlBytes, "the {} holds a control byte", role);
    }
    if (IsRounded(text)) {
      return Reject(Cause::kRoundedNumber,
                    "the {} {:.64} was rounded by a spreadsheet; save that column as text", role,
                    text);
    }
    if (!any_party) {
      return Reject(Cause::kParty, "the {} '{:.64}' is not a number; --any-party takes it as it is",
                    role, text);
    }
    if (text.starts_with('\'') && NeedsGuard(text)) text.remove_prefix(1);
    party = Trim(text).empty() ? kAnonymous : text;
  }
  if (party.size() > kMaxPartyBytes) {
    return Reject(Cause::kTooLong, "the {} is longer than {} bytes", role, kMaxPartyBytes);
  }
  return {};
}

std::optional<std::string> NumberAsTyped(std::string_view party) {
  constexpr size_t kFewestDigits = 7;
  constexpr size_t kMostDigits = 18;
  std::string text = AsAscii(party);
  if (Lower(text).starts_with("tel:")) text.erase(0, 4);
  std::string number;
  if (CleanNumber(text, number)) return number;

  if (in_addr address{}; inet_pton(AF_INET, text.c_str(), &address) == 1) return std::nullopt;
  // A slash follows an area code, but it can also part two numbers.
  const size_t slashes = std::erase(text, '/');
  std::erase(text, '.');
  if (!CleanNumber(text, number) || number.size() < kFewestDigits || number.size() > kMostDigits ||
      slashes > (number[0] == '0' || number[0] == '+' ? 1 : 0)) {
    return std::nullopt;
  }
  return number;
}

bool ResemblesNumber(std::string_view party) {
  constexpr size_t kLongestCode = 4;
  const bool is_service_code = party.find_first_of("*#") == 0 &&
                               party.find_first_not_of("*#+0123456789") == std::string_view::npos &&
                               party.find_first_not_of("*#") != std::string_view::npos &&
                               (party.size() <= 1 + kLongestCode || party.ends_with('#'));
  return !is_service_code && party.find_first_of("*?%0123456789") != std::string_view::npos;
}

void AppendPartyField(std::string_view party, std::string& out) {
  if (IsPhoneNumber(party)) {
    out += party;
    return;
  }
  // A leading brace would pass for JSON, and 0xEF for a byte-order mark.
  const bool quoted = party.find_first_of(",;|\" {\xEF\t\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (NeedsGuard(party)) out += '\'';
  for (const char c : party) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

}  // namespace calllog
