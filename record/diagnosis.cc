#include "record/diagnosis.h"

#include <fmt/format.h>

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "record/advice.h"
#include "record/format.h"
#include "record/parser.h"

namespace calllog {
namespace {

// Why the record is rejected or the settings are refused; nothing if it is read.
std::optional<Rejection> Try(const DeadLetter& letter, const InputSettings& options,
                             const Layout& layout) {
  try {
    Record record;
    const auto status =
        Parser(letter.settings.OverriddenBy(options), layout).Parse(letter.raw, record);
    return status.ok() ? std::nullopt : std::optional(status.rejection());
  } catch (const UsageError& refusal) {
    return Rejection{Cause::kFieldCount, refusal.what()};
  }
}

std::optional<std::string> AdviseByBytes(std::string_view raw) {
  raw = Trim(raw);
  Consume(raw, kByteOrderMark);
  if (raw.starts_with("{\"version\":")) return "it looks like dead letters; give --dead-letters";
  if (raw.substr(0, 8).find('\0', 2) != std::string_view::npos && raw[0] + raw[1] != 0) {
    return "it is binary, or UTF-16 text that --encoding UTF-16LE or UTF-16BE would read";
  }
  if (raw == "[" || raw.starts_with("[{")) {
    return "it looks like a JSON array; jq -c '.[]' writes one object a line";
  }
  if (raw == "{" || (raw.starts_with('"') && raw.contains("\": "))) {
    return "it looks like JSON over several lines; jq -c . writes one object a line, and jq -c "
           "'.[]' does so for an array";
  }
  return std::nullopt;
}

std::optional<std::string> AdviseFormat(const DeadLetter& letter, const Layout& layout) {
  for (const std::string& name : BuiltInFormatNames()) {
    const Format& format = LoadFormat(name);
    const bool by_name = format.settings.columns.contains("=");
    const std::string& header = letter.settings.header;
    if (!format.Resembles(by_name && !header.empty() ? header : letter.raw)) continue;
    if (Try(letter, {.format = name, .input_timezone = "UTC"}, layout)) continue;
    const bool needs_zone = Try(letter, {.format = name}, layout).has_value();
    // A --columns that stayed would go before the format's.
    const bool replaces = !letter.settings.Resolved().columns.empty();
    return fmt::format("it looks like {}; {}give --format {}{}", format.description,
                       replaces ? "instead, " : "", name,
                       needs_zone ? ", and --input-timezone with the zone of its times" : "");
  }
  return std::nullopt;
}

// A day above 12 settles which comes first.
std::optional<std::string> AdviseTimeFormat(const DeadLetter& letter, const Layout& layout) {
  std::vector<std::string> options;
  for (const char* date : {"dd/MM/yyyy", "MM/dd/yyyy", "dd.MM.yyyy", "dd-MM-yyyy", "MM-dd-yyyy",
                           "dd-MMM-yyyy", "dd MMM yyyy"}) {
    for (const char* time : {"HH:mm", "HH:mm:ss", "HH:mm:ss.SSS", "h:mm a", "h:mm:ss a"}) {
      const std::string format = fmt::format("{} {}", date, time);
      if (Try(letter, {.time_format = format}, layout)) continue;
      options.push_back(fmt::format("--time-format '{}'", format));
    }
  }
  if (options.empty()) return std::nullopt;
  if (options.size() == 1) return "its times have another form; give " + options[0];
  return fmt::format(
      "its dates can be read in two ways; it needs {} if the day comes first, or {} if the month "
      "does",
      options[0], options[1]);
}

// For a header that a Parser refuses; nothing if no choice of columns is to blame.
std::optional<std::string> AdviseOnHeader(const DeadLetter& letter) {
  const InputSettings settings = letter.settings.Resolved();
  const ColumnChoice choice(settings);
  Parser of_header({.encoding = settings.encoding}, {});
  Parser of_record({.encoding = settings.encoding}, {});
  const Names names = of_header.FieldsOf(settings.header);
  if (choice.positions.empty() && PartPlaces(names, choice.sources).Complete()) return std::nullopt;
  if (of_header.NamesTheParts(names)) return "the header needs no --columns";
  const std::string advice = AdviseByName(names, of_record.FieldsOf(letter.raw), choice.sources);
  return choice.positions.empty() ? advice : "instead, " + advice;
}

// For a record without a header; nothing if its columns are not in doubt.
std::optional<std::string> AdviseOnColumns(const DeadLetter& letter, Cause cause) {
  if (!letter.settings.header.empty() || cause == Cause::kJson) return std::nullopt;
  Parser parser({.encoding = letter.settings.Resolved().encoding}, {});
  const auto advice = AdviseByPosition(parser.FieldsOf(letter.raw), cause == Cause::kFieldCount);
  return advice ? std::optional("it has other columns; " + *advice) : std::nullopt;
}

std::optional<std::string> RefusalOf(const InputSettings& settings, const Layout& layout) {
  try {
    const Parser parser(settings, layout);
    return std::nullopt;
  } catch (const UsageError& refusal) {
    return refusal.what();
  }
}

}  // namespace

std::string Diagnose(const DeadLetter& letter, const Layout& layout) {
  if (auto advice = AdviseByBytes(letter.raw)) return *advice;
  auto advice = AdviseFormat(letter, layout);
  if (const auto refusal = RefusalOf(letter.settings, layout)) {
    if (!advice) advice = AdviseOnHeader(letter);
    return Printable(advice ? fmt::format("{}; {}", *refusal, *advice) : *refusal);
  }
  const Rejection rejection = Try(letter, {}, layout).value_or(letter.rejection);
  if (!advice) advice = AdviseOnColumns(letter, rejection.cause);
  if (!advice && rejection.cause == Cause::kTimeFormat) advice = AdviseTimeFormat(letter, layout);
  return Printable(advice.value_or(rejection.detail));
}

}  // namespace calllog
