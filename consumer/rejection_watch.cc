#include "consumer/rejection_watch.h"

#include <algorithm>
#include <utility>

#include "base/log.h"

namespace calllog {

void RejectionWatch::Accept(const Record& record) {
  Push(false);
  next_.Accept(record);
}

void RejectionWatch::Reject(DeadLetter letter) {
  Push(true);
  ++rejections_;
  if (log_again_.Due()) logged_.reset();
  const auto cause = static_cast<size_t>(letter.rejection.cause);
  if (!logged_[cause]) {
    logged_.set(cause);
    log::Warning("{} is a dead letter (cause: {})", letter.origin, Name(letter.rejection.cause));
  }
  next_.Reject(std::move(letter));
}

void RejectionWatch::UpdateHealth() {
  constexpr uint64_t kFewestToJudgeBy = 10;
  const uint64_t window = std::clamp<uint64_t>(records_, kFewestToJudgeBy, recent_.size());
  health_.Report(Health::Concern::kRejections,
                 2 * recent_.count() > window
                     ? std::optional("most recent records are rejected; see the dead letters")
                     : std::nullopt);
}

}  // namespace calllog
