#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/retrier.h"
#include "hbase_client/remote/connection.h"
#include "hbase_client/remote/failure.h"

namespace calllog {

// A protocol, and the servers that speak it.
struct Backend {
  struct Server {
    std::string name;  // for messages
    std::function<std::unique_ptr<Connection>()> dial;
  };

  std::vector<Server> servers;
  // Rethrows an exception that is not the protocol's.
  std::function<Failure(const std::exception_ptr&)> classify;
};

// Connections to one or more servers, which take calls in turn. For any number of threads.
class ServerPool {
 public:
  using Call = std::function<void(Connection&)>;
  using OnFailure = std::function<void(const Failure&)>;

  ServerPool(Backend backend, Retrier& retrier);

  // Runs `call`, which must be safe to repeat, until a server answers it or the retrier gives up.
  // Unless the retrier is patient, a pool that has never reached a server fails at once.
  void Run(const Call& call, const OnFailure& on_failure = {});

  // Runs `call` once, on the server that answered last, and waits for at most `limit`. Returns
  // whether it succeeded. A failure is not held against the server.
  bool TryBriefly(const Call& call, Millis limit);

  // For so long, even what seems to need an operator is tried again.
  void ExpectRefusalsFor(Millis time) { tolerant_until_ = Clock::now() + time; }

 private:
  struct Member {
    const Backend::Server& server;
    std::vector<std::unique_ptr<Connection>> idle;
    std::optional<Clock::time_point> failed_at;
  };

  void TryEach(const Call& call, const OnFailure& on_failure);
  std::vector<Member*> InOrderOfTrying();
  std::optional<Failure> Try(Member& member, const Call& call);
  void Record(Member& member, const std::optional<Failure>& failure);

  const Backend backend_;
  Retrier& retrier_;
  std::atomic<bool> ever_connected_ = false;
  std::atomic<Clock::time_point> tolerant_until_;
  std::atomic<size_t> last_to_answer_ = 0;

  std::mutex mutex_;
  std::vector<Member> members_;
  size_t turn_ = 0;
};

}  // namespace calllog
