#include "hbase_client/remote/server_pool.h"

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace calllog {
namespace {

// For so long after a failure, a server is tried only when all others fail too.
constexpr Millis kCoolDown(30'000);

}  // namespace

ServerPool::ServerPool(Backend backend, Retrier& retrier)
    : backend_(std::move(backend)), retrier_(retrier) {
  for (const Backend::Server& server : backend_.servers) members_.push_back({server});
}

void ServerPool::Run(const Call& call, const OnFailure& on_failure) {
  retrier_.Run([&] { TryEach(call, on_failure); });
}

bool ServerPool::TryBriefly(const Call& call, Millis limit) {
  return !Try(members_.at(last_to_answer_), [&](Connection& server) {
    server.LimitWait(limit);
    call(server);
    server.LimitWait(std::nullopt);
  });
}

void ServerPool::TryEach(const Call& call, const OnFailure& on_failure) {
  std::string reasons;
  bool lasting = Clock::now() >= tolerant_until_.load();
  bool throttled = true;
  for (Member* member : InOrderOfTrying()) {
    const std::optional<Failure> failure = Try(*member, call);
    Record(*member, failure);
    if (!failure) {
      last_to_answer_ = static_cast<size_t>(member - members_.data());
      return;
    }
    if (on_failure) on_failure(*failure);
    if (!reasons.empty()) reasons += "; ";
    reasons += fmt::format("{}: {}", member->server.name, failure->reason);
    lasting &= failure->kind == Failure::Kind::kNeedsOperator;
    throttled &= failure->kind == Failure::Kind::kTooMuch;
  }
  if (lasting || !ever_connected_) throw NeedsOperator("{}", reasons);
  if (throttled) throw Throttled("{}", reasons);
  throw Unavailable("{}", reasons);
}

std::vector<ServerPool::Member*> ServerPool::InOrderOfTrying() {
  const std::lock_guard lock(mutex_);
  std::vector<Member*> order;
  order.reserve(members_.size());
  for (size_t i = 0; i < members_.size(); ++i) {
    order.push_back(&members_[(turn_ + i) % members_.size()]);
  }
  ++turn_;
  std::ranges::stable_partition(order, [now = Clock::now()](const Member* member) {
    return !member->failed_at || now - *member->failed_at > kCoolDown;
  });
  return order;
}

std::optional<Failure> ServerPool::Try(Member& member, const Call& call) {
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock(mutex_); !member.idle.empty()) {
    connection = std::move(member.idle.back());
    member.idle.pop_back();
  }
  for (bool was_idle = connection != nullptr;; was_idle = false) {
    try {
      if (!was_idle) connection = member.server.dial();
      ever_connected_ = true;
      const StallWatch::Call watched(retrier_.stalls(), member.server.name, kCausesOfSilence);
      call(*connection);
      const std::lock_guard lock(mutex_);
      member.idle.push_back(std::move(connection));
      return std::nullopt;
    } catch (...) {
      Failure failure = backend_.classify(std::current_exception());
      // Servers close idle sockets as a matter of course.
      if (!was_idle || failure.kind != Failure::Kind::kBrokenConnection) return failure;
    }
  }
}

void ServerPool::Record(Member& member, const std::optional<Failure>& failure) {
  const std::lock_guard lock(mutex_);
  // With one server, the retrier says all this.
  if (members_.size() > 1 && failure.has_value() != member.failed_at.has_value()) {
    if (failure) {
      log::Warning("{}: {}; trying the others", member.server.name, failure->reason);
    } else {
      log::Info("{} works again", member.server.name);
    }
  }
  member.failed_at = failure ? std::optional(Clock::now()) : std::nullopt;
  if (failure) member.idle.clear();
}

}  // namespace calllog
