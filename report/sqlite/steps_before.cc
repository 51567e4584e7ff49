#include <bit>
#include <exception>
#include <optional>

#include "base/big_endian.h"
#include "base/sorter.h"
#include "report/sqlite/functions.h"
#include "rowkey/local_time.h"

namespace calllog {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;

// The bytes sort as the numbers do.
void AppendSeconds(double seconds, std::string& out) {
  const auto bits = std::bit_cast<uint64_t>(seconds + 0.0);
  AppendBigEndian<uint64_t>((bits & kSign) != 0 ? ~bits : bits | kSign, out);
}

double ReadSeconds(std::string_view bytes) {
  const auto bits = FromBigEndian<uint64_t>(bytes.substr(0, sizeof(double)));
  return std::bit_cast<double>((bits & kSign) != 0 ? bits & ~kSign : ~bits);
}

// An event is its time, its action and a zero byte, whether it is a target, and its timeout.
class Events {
 public:
  void Add(double time, std::string_view action, bool is_target, double timeout) {
    entry_.clear();
    AppendSeconds(time, entry_);
    entry_.append(action).append(1, '\0').append(1, static_cast<char>(is_target));
    AppendSeconds(timeout, entry_);
    if (!first_target_.empty() && entry_ >= first_target_) return;
    if (is_target) first_target_ = entry_;
    sorter_.Add(entry_);
  }

  std::optional<int64_t> StepsBeforeTarget() {
    if (first_target_.empty()) return std::nullopt;
    sorter_.Finish();
    int64_t steps = 0;
    double last = 0;
    for (Sorter::Reader reader(sorter_);; ++steps) {
      const std::string_view event = reader.Next().value();
      const double time = ReadSeconds(event);
      if (time - last > ReadSeconds(event.substr(event.size() - sizeof(double)))) steps = 0;
      if (event == first_target_) return steps;
      last = time;
    }
  }

 private:
  Sorter sorter_;
  std::string entry_;
  std::string first_target_;
};

std::optional<double> SecondsOf(sqlite3_value* value) {
  if (sqlite3_value_type(value) == SQLITE_TEXT) {
    if (const auto time = ParseStoredTime(TextOf(value))) {
      return static_cast<double>(*time - LocalTime());
    }
  }
  const int type = sqlite3_value_numeric_type(value);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
  return sqlite3_value_double(value);
}

// SQLite gives each group zeroed memory, and calls Finish once for it whatever happens.
Events*& EventsOf(sqlite3_context* context) {
  return *static_cast<Events**>(sqlite3_aggregate_context(context, sizeof(Events*)));
}

void Gather(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  sqlite3_value* action = arguments[0];
  sqlite3_value* target = arguments[2];
  if (IsNull(action) || IsNull(arguments[1])) return;
  const auto time = SecondsOf(arguments[1]);
  const auto timeout = SecondsOf(arguments[3]);
  if (!time || !timeout) {
    sqlite3_result_error(
        context,
        "steps_before takes a time in seconds or as yyyy-MM-dd HH:mm:ss, and a timeout in seconds",
        -1);
    return;
  }
  Events*& events = EventsOf(context);
  if (events == nullptr) events = new Events;
  events->Add(*time, TextOf(action), !IsNull(target) && TextOf(target) == TextOf(action), *timeout);
}

void Finish(sqlite3_context* context) {
  const std::unique_ptr<Events> events(EventsOf(context));
  if (const auto steps = events ? events->StepsBeforeTarget() : std::nullopt) {
    sqlite3_result_int64(context, *steps);
  }
}

// An exception must not pass through SQLite.
template <auto kFunction, typename... Arguments>
void Guarded(sqlite3_context* context, Arguments... arguments) {
  try {
    kFunction(context, arguments...);
  } catch (const std::bad_alloc&) {
    sqlite3_result_error_nomem(context);
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

}  // namespace

void AddStepsBefore(sqlite::Database& database) {
  sqlite3_create_function(database.handle(), "steps_before", 4, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          nullptr, nullptr, Guarded<Gather, int, sqlite3_value**>, Guarded<Finish>);
}

}  // namespace calllog
