#include "consumer/committer.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace calllog {

void Committer::Tick() {
  if (Await(Millis(0)) && period_.Due()) Start();
}

void Committer::CommitNow(Millis timeout) {
  const auto deadline = Clock::now() + timeout;
  if (!Await(timeout)) return;
  Start();
  Await(Until(deadline));
}

void Committer::AwaitCheck() const {
  if (check_.valid()) check_.wait();
}

void Committer::Start() {
  kafka::Commits commits{ledger_.Committable()};
  if (commits.offsets.empty()) {
    health_.Report(Health::Concern::kCommits, std::nullopt);
    return;
  }
  for (const auto& [partition, offset] : commits.offsets) {
    commits.metadata[partition] = ledger_.settled_trail(partition).ToMetadata(offset);
  }
  // The library can only wait for these offsets, and reading must go on while their broker is away.
  check_ = std::async(std::launch::async, [this, commits, held = ledger_.HeldByGroup()] {
    const kafka::Offsets found = consumer_.Committed(held).offsets;
    if (std::ranges::any_of(found, [](const auto& entry) { return entry.second < 0; }))
      return false;
    consumer_.StartCommit(commits);
    return true;
  });
  under_way_ = true;
}

// True once no commit is under way.
bool Committer::Await(Millis timeout) {
  if (!under_way_) return true;
  const auto deadline = Clock::now() + timeout;
  if (check_.valid()) {
    if (check_.wait_for(timeout) != std::future_status::ready) return false;
    try {
      if (!check_.get()) {
        offsets_are_gone_ = true;
        Finish(std::nullopt);
        return true;
      }
    } catch (const Unavailable& error) {
      Finish(error.what());
      return true;
    }
  }
  const auto result = consumer_.NextCommitResult(Until(deadline));
  if (!result) return false;
  if (!result->problem) ledger_.MarkCommitted(result->offsets);
  Finish(result->problem);
  return true;
}

void Committer::Finish(std::optional<std::string> problem) {
  under_way_ = false;
  if (problem) {
    metrics_.commit_failures.Increment();
    problem->insert(0, "offsets cannot be committed: ");
  }
  health_.Report(Health::Concern::kCommits, std::move(problem));
}

}  // namespace calllog
