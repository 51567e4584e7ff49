#include "query/peer_ranking.h"

#include "base/big_endian.h"
#include "base/varint.h"
#include "record/party.h"

namespace calllog {

void PeerRanking::Add(const CallView& view) {
  if (view.peer() == kAnonymous) return;
  entry_.clear();
  AppendSized(view.peer(), entry_);
  AppendBigEndian<uint32_t>(view.call.seconds, entry_);
  calls_.Add(entry_);
}

void PeerRanking::Finish(size_t most,
                         const std::function<void(std::string_view, const Totals&)>& visit) {
  Sorter ranked({}, kMemory);
  std::string current;
  Totals total;
  const auto rank = [&] {
    if (total.calls == 0) return;
    entry_.clear();
    AppendBigEndian<uint64_t>(~total.seconds, entry_);
    AppendBigEndian<uint16_t>(current.size(), entry_);
    AppendBigEndian<uint64_t>(total.calls, entry_.append(current));
    ranked.Add(entry_);
    total = {};
  };
  calls_.Finish();
  for (Sorter::Reader reader(calls_); auto entry = reader.Next();) {
    std::string_view peer;
    TakeSized(*entry, peer);
    if (peer != current) {
      rank();
      current = peer;
    }
    ++total.calls;
    total.seconds += FromBigEndian(*entry);
  }
  rank();

  ranked.Finish();
  Sorter::Reader reader(ranked);
  for (std::optional<std::string_view> entry; most > 0 && (entry = reader.Next()); --most) {
    const size_t size = FromBigEndian(entry->substr(8, 2));
    visit(entry->substr(10, size), {.calls = FromBigEndian<uint64_t>(entry->substr(10 + size)),
                                    .seconds = ~FromBigEndian<uint64_t>(entry->substr(0, 8))});
  }
}

}  // namespace calllog
