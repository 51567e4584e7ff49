#include "consumer/offset_ledger.h"

#include <algorithm>

namespace calllog {

void OffsetLedger::Assign(const kafka::Offsets& starts) {
  for (const auto& [partition, offset] : starts) {
    accounts_[partition] = {offset, offset, offset, offset};
  }
}

void OffsetLedger::Revoke(const kafka::Offsets& partitions) {
  std::erase_if(accounts_, [&](const auto& account) { return partitions.contains(account.first); });
  std::erase_if(unsettled_,
                [&](const Entry& entry) { return partitions.contains(entry.partition); });
}

void OffsetLedger::Checkpoint(uint64_t records) {
  for (auto& [partition, account] : accounts_) {
    if (account.read == account.checkpointed) continue;
    account.checkpointed = account.read;
    unsettled_.push_back({records, partition, account.read, account.last_mark});
  }
}

void OffsetLedger::MarkSettled(uint64_t records) {
  for (; !unsettled_.empty() && unsettled_.front().records <= records; unsettled_.pop_front()) {
    const Entry& entry = unsettled_.front();
    Account& account = accounts_.at(entry.partition);
    account.settled = entry.offset;
    if (entry.mark) account.trail.Add(*entry.mark);
  }
}

void OffsetLedger::MarkCommitted(const kafka::Offsets& offsets) {
  for (const auto& [partition, offset] : offsets) {
    const auto account = accounts_.find(partition);
    if (account == accounts_.end() || offset < 0) continue;
    account->second.committed = offset;
    account->second.held_by_group = true;
  }
}

kafka::Offsets OffsetLedger::Committed() const {
  kafka::Offsets offsets;
  for (const auto& [partition, account] : accounts_) offsets[partition] = account.committed;
  return offsets;
}

kafka::Offsets OffsetLedger::HeldByGroup() const {
  kafka::Offsets offsets = Committed();
  std::erase_if(offsets,
                [&](const auto& entry) { return !accounts_.at(entry.first).held_by_group; });
  return offsets;
}

kafka::Offsets OffsetLedger::Committable() const {
  kafka::Offsets offsets;
  for (const auto& [partition, account] : accounts_) {
    if (account.settled != account.committed) {
      offsets[partition] = account.settled;
    }
  }
  return offsets;
}

bool OffsetLedger::AllCommitted(const kafka::Offsets& partitions) const {
  return std::ranges::all_of(accounts_, [&](const auto& account) {
    return !partitions.contains(account.first) || account.second.read == account.second.committed;
  });
}

}  // namespace calllog
