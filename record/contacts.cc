#include "record/contacts.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "record/csv_file.h"
#include "record/numbering.h"
#include "record/party.h"

namespace calllog {
namespace {

using Row = std::span<const std::string_view>;

constexpr size_t kMaxNameBytes = 255;

struct Order {
  size_t number = 0;
  size_t name = 1;
  size_t most_fields = 2;
};

// A spreadsheet shows 9990003 as 9,990,003 or 9'990'003.
std::string WithoutThousandsMarks(std::string_view field) {
  std::string digits;
  for (size_t i = 0; i < field.size(); ++i) {
    const bool at_mark = i > 0 && (field.size() - i) % 4 == 0;
    if (at_mark ? field[i] != ',' && field[i] != '\'' : !IsDigit(field[i]))
      return std::string(field);
    if (!at_mark) digits += field[i];
  }
  return digits;
}

// Also one that a spreadsheet has rounded, which deserves its own message.
bool HoldsNumber(std::string_view field) {
  std::string party;
  const ParseStatus status =
      CleanParty(WithoutThousandsMarks(field), /*any_party=*/false, "", party);
  return status.ok() || status.rejection().cause == Cause::kRoundedNumber || NumberAsTyped(field);
}

// Parties such as SIP/101, 101@pbx and 10.0.0.1 can have names too.
bool IsMistypedNumber(std::string_view field) {
  return ResemblesNumber(field) && std::ranges::count(field, '.') != 3 &&
         std::ranges::count_if(field, [](unsigned char c) { return std::isalpha(c) != 0; }) == 0;
}

std::string PartyOf(std::string_view field, Numbering& numbering) {
  std::string party;
  if (const auto status = CleanParty(WithoutThousandsMarks(field), true, "number", party);
      !status.ok()) {
    throw Error("{}", status.rejection().detail);
  }
  if (!IsPhoneNumber(party)) party = NumberAsTyped(party).value_or(party);
  numbering.Normalize(party);
  return party;
}

bool NamesNumber(std::string_view heading) {
  constexpr std::array kWords = {"number", "phone", "mobile"};
  return Lower(heading) == "tel" ||
         std::ranges::any_of(kWords, [&](auto word) { return Lower(heading).contains(word); });
}

bool NamesName(std::string_view heading) { return Lower(heading).ends_with("name"); }

std::optional<Order> OrderOfHeader(Row row) {
  if (std::ranges::count_if(row, NamesNumber) != 1 || std::ranges::count_if(row, NamesName) != 1) {
    return std::nullopt;
  }
  return Order{static_cast<size_t>(std::ranges::find_if(row, NamesNumber) - row.begin()),
               static_cast<size_t>(std::ranges::find_if(row, NamesName) - row.begin()), row.size()};
}

// Moves `row` past titles and a header, to the first contact.
Order FindOrder(CsvFile& file, Row& row) {
  std::optional<Order> order;
  for (; !row.empty() && std::ranges::none_of(row, HoldsNumber); row = file.Next()) {
    if (order) return *order;
    order = OrderOfHeader(row);
  }
  if (order) return *order;
  return row.size() > 1 && !HoldsNumber(row[0]) ? Order{.number = 1, .name = 0} : Order();
}

void Add(Row row, const Order& order, Numbering& numbering, Contacts& contacts) {
  if (row.size() > order.most_fields) {
    throw Error(
        "{} fields, where {} are expected; quote a name that holds the delimiter, or add a header "
        "with one column called number and one called name",
        row.size(), order.most_fields);
  }
  const auto field = [&](size_t index) { return index < row.size() ? row[index] : ""; };
  const std::string_view name = field(order.name);
  if (field(order.number).empty()) throw Error("the number is missing");
  if (name.size() > kMaxNameBytes) throw Error("the name is longer than {} bytes", kMaxNameBytes);
  if (!HoldsNumber(field(order.number)) &&
      (name.empty() || HoldsNumber(name) || IsMistypedNumber(field(order.number)))) {
    throw Error("'{:.64}' is not a number", field(order.number));
  }
  const std::string number = PartyOf(field(order.number), numbering);
  std::string& known = contacts[number];
  if (known.empty()) known = name;
  if (!name.empty() && known != name) throw Error("{} has another name on an earlier line", number);
}

}  // namespace

Contacts ReadContacts(const std::filesystem::path& path, const std::string& encoding,
                      const Stop& stop, const std::string& country) {
  Numbering numbering(country);
  CsvFile file(path, encoding, stop);
  Row row = file.Next();
  const Order order = FindOrder(file, row);
  Contacts contacts;
  for (; !row.empty(); row = file.Next()) {
    try {
      if (!OrderOfHeader(row)) Add(row, order, numbering, contacts);
    } catch (const Error& error) {
      throw Error("{}: {}", file.place(), error.what());
    }
  }
  if (contacts.empty()) {
    throw Error("{} holds no contacts; a line is a number, a TAB or comma, and a name",
                path.string());
  }
  return contacts;
}

}  // namespace calllog
