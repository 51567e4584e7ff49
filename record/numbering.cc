#include "record/numbering.h"

#include <phonenumbers/phonenumberutil.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "record/party.h"

namespace calllog {
namespace {

using i18n::phonenumbers::PhoneNumber;
using i18n::phonenumbers::PhoneNumberUtil;

// Anything shorter is an extension or a short code, except where all numbers are that short.
constexpr size_t kFewestDigits = 7;
// Where a trunk prefix exists, fewer digits without it are a local number, whose area is unknown.
constexpr size_t kFewestDigitsWithArea = 9;
constexpr size_t kMostDigits = 22;

// A block is the numbers of one length that differ only in their last digits: in at most
// kFreeDigits, and not in the first kLeadingDigits after any zeros.
constexpr size_t kFreeDigits = 8;
constexpr size_t kLeadingDigits = 4;
constexpr size_t kMostBlocks = 100'000;

const PhoneNumberUtil& Library() { return *PhoneNumberUtil::GetInstance(); }

std::string NationalDigits(const PhoneNumber& number) {
  std::string digits;
  Library().GetNationalSignificantNumber(number, &digits);
  return digits;
}

PhoneNumber Example(const std::string& country, PhoneNumberUtil::PhoneNumberType type) {
  PhoneNumber example;
  Library().GetExampleNumberForType(country, type, &example);
  return example;
}

// As it is dialled within its country.
std::string NationalForm(const PhoneNumber& number) {
  std::string text;
  Library().Format(number, PhoneNumberUtil::NATIONAL, &text);
  std::erase_if(text, [](char c) { return !IsDigit(c); });
  return text;
}

std::string AdviceOnCountry(const std::string& country) {
  if (country == "UK") return "the code of the United Kingdom is GB";
  if (country == "EL") return "the code of Greece is GR";
  if (const auto code = ParseNumber<int>(country.substr(country.starts_with('+') ? 1 : 0))) {
    std::string region;
    Library().GetRegionCodeForCountryCode(*code, &region);
    if (region.size() == 2 && region != "ZZ") return fmt::format("did you mean {}?", region);
  }
  return "give its two letters from ISO 3166, such as DE, GB or US";
}

bool MayBePublic(std::string_view party) {
  return party.size() <= kMostDigits && IsPhoneNumber(party);
}

bool HasPossibleLength(const PhoneNumber& number) {
  return Library().IsPossibleNumberWithReason(number) == PhoneNumberUtil::IS_POSSIBLE;
}

std::string TrunkPrefix(const std::string& country) {
  std::string prefix;
  Library().GetNddPrefixForRegion(country, /*strip_non_digits=*/true, &prefix);
  return prefix;
}

struct CallingCode {
  int code = 0;
  std::string trunk_prefix;
};

const std::vector<CallingCode>& CallingCodes() {
  static const std::vector<CallingCode> kCodes = [] {
    std::set<int> supported;
    Library().GetSupportedCallingCodes(&supported);
    std::vector<CallingCode> codes;
    for (const int code : supported) {
      std::string country;
      Library().GetRegionCodeForCountryCode(code, &country);
      codes.push_back({code, country.size() == 2 ? TrunkPrefix(country) : ""});
    }
    return codes;
  }();
  return kCodes;
}

// Whether `digits` can follow that calling code in E.164.
bool CanFollow(const CallingCode& code, std::string_view digits) {
  const size_t zeros = digits.find_first_not_of('0');
  const auto value = ParseNumber<uint64_t>(digits);
  if (!value || zeros > (code.trunk_prefix.empty() ? 1 : 0)) return false;
  PhoneNumber number;
  number.set_country_code(code.code);
  number.set_national_number(*value);
  number.set_italian_leading_zero(zeros > 0);
  return HasPossibleLength(number);
}

constexpr std::array<std::string_view, 4> kInternationalPrefixes = {"+", "00", "011", ""};

void AddSpellings(const CallingCode& code, std::string_view digits, std::set<std::string>& all) {
  for (const std::string_view prefix : kInternationalPrefixes) {
    all.insert(fmt::format("{}{}{}", prefix, code.code, digits));
  }
  if (code.trunk_prefix == "0") all.insert(fmt::format("+{}0{}", code.code, digits));  // +49 (0)30
  for (std::string national : {std::string(digits), code.trunk_prefix + std::string(digits)}) {
    if (national.size() >= kFewestDigits) all.insert(std::move(national));
  }
}

}  // namespace

Numbering::Numbering(const std::string& country) : country_(country) {
  if (country_.empty()) return;
  for (char& c : country_) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  std::set<std::string> known;
  Library().GetSupportedRegions(&known);
  if (!known.contains(country_)) {
    throw UsageError("'{:.64}' is not a known country; {}", country, AdviceOnCountry(country_));
  }
  calling_code_ = std::to_string(Library().GetCountryCodeForRegion(country_));
  const PhoneNumber fixed_line = Example(country_, PhoneNumberUtil::FIXED_LINE);
  fixed_line_digits_ = NationalDigits(fixed_line).size();
  if (TrunkPrefix(country_).empty()) {
    fewest_bare_digits_ = std::min(kFewestDigits, fixed_line_digits_);
    most_bare_digits_ = kMostDigits;
  } else {
    const size_t mobile_digits = NationalDigits(Example(country_, PhoneNumberUtil::MOBILE)).size();
    const bool prefix_is_usual = NationalForm(fixed_line).size() > fixed_line_digits_;
    most_bare_digits_ = std::max(fixed_line_digits_, mobile_digits);
    fewest_bare_digits_ =
        prefix_is_usual ? std::min(kFewestDigitsWithArea, most_bare_digits_) : fixed_line_digits_;
  }
}

std::optional<std::string> Numbering::Parse(const std::string& party) const {
  // Where lengths vary, the library would take 49171... for a national number in area 0491.
  const bool lacks_plus =
      party.starts_with(calling_code_) && party.size() >= calling_code_.size() + fixed_line_digits_;
  for (const std::string& text : {lacks_plus ? "+" + party : "", party}) {
    PhoneNumber number;
    if (text.empty() ||
        Library().Parse(text, country_, &number) != PhoneNumberUtil::NO_PARSING_ERROR ||
        !HasPossibleLength(number)) {
      continue;
    }
    const std::string digits = NationalDigits(number);
    const bool fits = digits.ends_with(party)
                          ? party.size() >= fewest_bare_digits_ && party.size() <= most_bare_digits_
                          : party.size() >= kFewestDigits;
    if (fits) return fmt::format("+{}{}", number.country_code(), digits);
  }
  return std::nullopt;
}

std::string Numbering::AskLibrary(const std::string& party) const {
  if (country_.empty() || !MayBePublic(party)) return party;
  const std::optional<std::string> number = Parse(party);
  // Each parse drops one trunk prefix, so digits with several would change again and again.
  return number && (number == party || Parse(*number) == number) ? *number : party;
}

// A parse takes about 6 µs, but what it does to a number depends on its length and its first digits
// alone. So the library is asked once for each block.
void Numbering::NormalizeByBlock(std::string& party) {
  if (party.size() < std::min(kFewestDigits, fewest_bare_digits_) || !MayBePublic(party)) return;
  const size_t zeros = std::min(party.find_first_not_of("+0"), party.size());
  const size_t shared = std::clamp(party.size() - std::min(party.size(), kFreeDigits),
                                   std::min(zeros + kLeadingDigits, party.size()), party.size());
  uint64_t block = 0;
  for (size_t i = zeros; i < shared; ++i)
    block = block * 10 + static_cast<uint64_t>(party[i] - '0');
  block = block << 11 | zeros << 6 | party.size() << 1 | (party[0] == '+' ? 1 : 0);

  if (blocks_.size() == kMostBlocks) blocks_.clear();
  const auto [entry, is_new] = blocks_.try_emplace(block);
  std::optional<Rewrite>& rewrite = entry->second;
  if (is_new) rewrite = RewriteOfBlock(party, shared);
  if (rewrite) {
    party.replace(0, rewrite->dropped, rewrite->added);
  } else {
    party = AskLibrary(party);
  }
}

// Nothing unless the block's first and last number are both public, and change in the same way.
std::optional<Numbering::Rewrite> Numbering::RewriteOfBlock(const std::string& party,
                                                            size_t shared) const {
  std::optional<std::string> start;
  for (const char digit : {'0', '9'}) {
    const std::string rest(party.size() - shared, digit);
    const std::string end = party.substr(0, shared) + rest;
    std::string number = AskLibrary(end);
    if (!number.ends_with(rest) || (number == end && !Parse(end))) return std::nullopt;
    number.resize(number.size() - rest.size());
    // If prefixes take up the shared digits, the others may still hold a country or carrier code.
    if (number.size() <= kLeadingDigits || start.value_or(number) != number) return std::nullopt;
    start = std::move(number);
  }
  return Rewrite{.dropped = shared, .added = start.value_or("")};
}

std::string Numbering::NormalizeStart(const std::string& start) const {
  if (country_.empty() || !IsPhoneNumber(start)) return start;
  for (std::string rest; start.size() + rest.size() <= kMostDigits; rest += '5') {
    const std::optional<std::string> number = Parse(start + rest);
    if (number && number->ends_with(rest)) return number->substr(0, number->size() - rest.size());
  }
  return start;
}

std::set<std::string> Numbering::OtherSpellings(const std::string& party) const {
  if (party.size() < kFewestDigits || !MayBePublic(party)) return {};
  if (!country_.empty()) {
    // A foreign number that a switch wrote without its plus is stored so.
    std::string other = party[0] == '+' ? party.substr(1) : "+" + party;
    if (other.starts_with("+0") || AskLibrary(other) != other) return {};
    return {std::move(other)};
  }
  std::set<std::string> spellings;
  for (const CallingCode& code : CallingCodes()) {
    const auto read_as_national = [&](std::string_view digits) {
      if (CanFollow(code, digits)) AddSpellings(code, digits, spellings);
      if (!code.trunk_prefix.empty() && Consume(digits, code.trunk_prefix) &&
          CanFollow(code, digits)) {
        AddSpellings(code, digits, spellings);
      }
    };
    read_as_national(party);
    for (const std::string_view prefix : kInternationalPrefixes) {
      std::string_view rest = party;
      if (Consume(rest, prefix) && Consume(rest, std::to_string(code.code))) read_as_national(rest);
    }
  }
  spellings.erase(party);
  return spellings;
}

}  // namespace calllog
