// Lets ThreadSanitizer work beside Debian's libraries, which are not built for it.

#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier,performance-no-int-to-ptr)

namespace {

int Result(int error) {
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

pthread_mutex_t* Posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* Posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

struct Start {
  thrd_start_t function;
  void* argument;
};

void* RunThread(void* boxed) {
  const Start start = *static_cast<Start*>(boxed);
  delete static_cast<Start*>(boxed);
  return reinterpret_cast<void*>(static_cast<intptr_t>(start.function(start.argument)));
}

}  // namespace

extern "C" {

// librdkafka uses C11 threads, which the sanitizer does not intercept. POSIX ones it does.

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return Result(pthread_create(thread, nullptr, RunThread, new Start{function, argument}));
}

int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<intptr_t>(returned));
  return Result(error);
}

int mtx_lock(mtx_t* mutex) { return Result(pthread_mutex_lock(Posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return Result(pthread_mutex_unlock(Posix(mutex))); }
void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(Posix(mutex)); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return Result(pthread_cond_wait(Posix(condition), Posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return Result(pthread_cond_timedwait(Posix(condition), Posix(mutex), until));
}

const char* __tsan_default_options() { return "halt_on_error=1"; }

// The sanitizer cannot see these libraries' atomics, so their own work looks unordered.
//
// A `race` rule hides each race that has the library anywhere in a stack, and so those in
// callbacks. Only RocksDB has one: `called_from_lib` would miss some of its locks, and all that it
// calls of ours (the merger, the logger and WriterEnv) has no state to change. Only librdkafka
// calls mtx_lock.
const char* __tsan_default_suppressions() {
  return "called_from_lib:librdkafka.so\ncalled_from_lib:libcpp-httplib.so\n"
         "race:librocksdb.so\ndeadlock:^mtx_lock$\n";
}

}  // extern "C"

// NOLINTEND(readability-*,bugprone-reserved-identifier,performance-no-int-to-ptr)
