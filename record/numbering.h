#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

namespace calllog {

// Rewrites telephone numbers, as they are dialled in one country, in E.164: 03023125001,
// 00493023125001 and 493023125001 in DE are all +493023125001.
//
// A number counts as public by its prefix and its length. Whether its range is in service is not
// asked, because that changes with each release of libphonenumber, and stored numbers must not.
//
// For one thread.
class Numbering {
 public:
  // `country` is an ISO 3166 code, in either case. If it is empty, nothing is loaded and every
  // party stays as it is. Throws UsageError for an unknown one.
  explicit Numbering(const std::string& country);

  // In upper case.
  const std::string& country() const { return country_; }

  // `party` is as CleanParty leaves it. What is not a public number (an extension, 110, *97) stays
  // as it is, and so does a result of this function.
  void Normalize(std::string& party) {
    if (!country_.empty()) NormalizeByBlock(party);
  }

  // Without the shortcut that Normalize takes, and a hundred times slower.
  std::string AskLibrary(const std::string& party) const;

  // What numbers that begin with `start` begin with once they are normalized.
  std::string NormalizeStart(const std::string& start) const;

  // The other ways in which a table of this country may hold a normalized party. Without a country
  // they are its forms with +, 00, 011, a trunk prefix and no prefix, in every country in which it
  // can be a number. That loads the library, and can give some hundreds.
  std::set<std::string> OtherSpellings(const std::string& party) const;

 private:
  // What normalizing does to the start of each number in a block.
  struct Rewrite {
    size_t dropped = 0;
    std::string added;
  };

  void NormalizeByBlock(std::string& party);
  std::optional<Rewrite> RewriteOfBlock(const std::string& party, size_t shared) const;
  std::optional<std::string> Parse(const std::string& party) const;

  std::string country_;
  std::string calling_code_;
  size_t fixed_line_digits_ = 0;  // of a typical number, without any prefix
  // Digits without any prefix are a national number only within these lengths.
  size_t fewest_bare_digits_ = 0;
  size_t most_bare_digits_ = 0;
  std::unordered_map<uint64_t, std::optional<Rewrite>> blocks_;
};

}  // namespace calllog
