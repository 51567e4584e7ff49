// A report of AddressSanitizer or UndefinedBehaviorSanitizer ends the program with status 66, as
// one of ThreadSanitizer does. Their default, 1, would pass for a failure that a test expects.

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier)

extern "C" {

const char* __asan_default_options() { return "exitcode=66"; }
const char* __ubsan_default_options() { return "exitcode=66:print_stacktrace=1"; }

}  // extern "C"

// NOLINTEND(readability-*,bugprone-reserved-identifier)
