#include "hbase_client/remote/remote_table.h"

#include <algorithm>
#include <iterator>
#include <thread>

namespace calllog {
namespace {

constexpr size_t kKeysPerCall = 1000;

size_t BytesOf(std::span<const Row> rows) {
  size_t bytes = 0;
  for (const Row& row : rows) {
    bytes += row.key.size();
    for (const Cell& cell : row.cells) bytes += cell.qualifier.size() + cell.value.size();
  }
  return bytes;
}

void JoinPieces(std::vector<Row>& pieces) {
  size_t rows = 0;
  for (Row& piece : pieces) {
    if (rows > 0 && pieces[rows - 1].key == piece.key) {
      std::ranges::move(piece.cells, std::back_inserter(pieces[rows - 1].cells));
    } else if (Row& row = pieces[rows++]; &row != &piece) {
      row = std::move(piece);
    }
  }
  pieces.resize(rows);
}

}  // namespace

std::optional<Schema> RemoteTable::Describe() {
  std::optional<Schema> schema;
  pool_.Run([&](Connection& server) {
    if (server.Exists()) schema = DescribeAt(server);
  });
  return schema;
}

Schema RemoteTable::DescribeAt(Connection& server) {
  Schema schema = server.Describe();
  if (!schema.hides_configuration) table_syncs_ = schema.syncs_log;
  return schema;
}

bool RemoteTable::Exists() {
  bool exists = false;
  pool_.Run([&](Connection& server) { exists = server.Exists(); });
  return exists;
}

std::optional<Schema> RemoteTable::Glance() {
  // An unanswered call holds a thread of the gateway for minutes, so the next one has to wait.
  constexpr Millis kPause(30'000);
  if (!Exists()) return std::nullopt;
  Schema schema{.hides_configuration = true, .withheld = Schema::Withheld::kUnanswered};
  if (Clock::now() >= next_glance_.load() &&
      !pool_.TryBriefly([&](Connection& server) { schema = DescribeAt(server); }, kCallTime)) {
    next_glance_ = Clock::now() + kPause;
  }
  return schema;
}

void RemoteTable::Create(const Schema& schema) {
  pool_.Run([&](Connection& server) { server.Create(schema); });
  // HBase gives the creator all rights on the table, but only after it has answered.
  pool_.ExpectRefusalsFor(Millis(5000));
}

void RemoteTable::Configure(const std::string& family, const Properties& configuration) {
  pool_.Run([&](Connection& server) { server.Configure(family, configuration); });
}

void RemoteTable::Put(RowBatch& rows) {
  size_t next = 0;
  PutFrom(rows, next);
}

void RemoteTable::PutFrom(RowBatch& rows, size_t& next) {
  constexpr size_t kRowsPerPut = 5000;  // above this, region servers complain
  while (next < rows.size()) {
    next += RunLimited(writes_, std::min(rows.size() - next, kRowsPerPut),
                       [&](Connection& server, size_t most) {
                         return server.Put(rows, next, most, durability());
                       });
  }
}

std::vector<Row> RemoteTable::Get(std::span<const std::string> keys) {
  std::vector<Row> rows;
  while (!keys.empty()) {
    Reply reply = Read(std::min(keys.size(), kKeysPerCall), [&](Connection& server, size_t count) {
      return server.Get(keys.first(count));
    });
    std::ranges::move(reply.rows, std::back_inserter(rows));
    keys = keys.subspan(reply.asked);
  }
  return rows;
}

Page RemoteTable::Scan(const ScanRequest& request) {
  // Where start and stop are equal, HBase would give that row.
  if (!request.stop.empty() && request.start >= request.stop) return {.last = true};
  Reply reply = Read(request.limit, [&](Connection& server, size_t pieces) {
    return server.Scan(request, pieces);
  });
  const bool last = reply.rows.size() < reply.asked;
  Page page{std::move(reply.rows), last};
  JoinPieces(page.rows);
  // The last row may go on in the next piece.
  if (!page.last && page.rows.size() > 1) {
    page.rows.pop_back();
  } else if (!page.last) {
    page.rows = Get(std::vector{page.rows.front().key});
  }
  for (Row& row : page.rows) {
    std::erase_if(row.cells, [&](const Cell& cell) {
      return !cell.qualifier.starts_with(request.qualifier_prefix) ||
             (!request.family.empty() && cell.family != request.family);
    });
  }
  return page;
}

void RemoteTable::Delete(std::span<const std::string> keys) {
  while (!keys.empty()) {
    const size_t wanted = std::min(keys.size(), kKeysPerCall);
    keys = keys.subspan(RunLimited(writes_, wanted, [&](Connection& server, size_t count) {
      server.Delete(keys.first(count), durability());
      return count;
    }));
  }
  // HBase would hide a put that came in the same millisecond as the delete.
  std::this_thread::sleep_for(Millis(1));
}

size_t RemoteTable::RunLimited(WorkLimit& limit, size_t wanted,
                               const std::function<size_t(Connection&, size_t)>& call) {
  size_t rows = 0;
  const auto timed = [&](Connection& server) {
    const auto start = Clock::now();
    rows = std::min(wanted, limit.get());
    rows = call(server, rows);
    limit.Finished(rows, Clock::now() - start);
  };
  pool_.Run(timed, [&](const Failure& failure) {
    if (rows == 0) return;  // no call was made
    if (failure.kind == Failure::Kind::kTooMuch) limit.Refused(rows);
    if (failure.kind == Failure::Kind::kSilence) limit.TimedOut(rows);
  });
  return rows;
}

RemoteTable::Reply RemoteTable::Read(
    size_t wanted, const std::function<std::vector<Row>(Connection&, size_t)>& call) {
  constexpr size_t kReplyBytes = size_t{8} << 20;
  constexpr size_t kFewestRows = 8;
  const size_t usual = rows_per_read_;
  Reply reply;
  RunLimited(reads_, wanted, [&](Connection& server, size_t allowed) {
    // A try may have failed because its reply was too large.
    const size_t most = reply.asked == 0 ? usual : std::max(reply.asked / 8, kFewestRows);
    reply.asked = std::min(allowed, most);
    reply.rows = call(server, reply.asked);
    return reply.asked;
  });
  if (const size_t bytes = BytesOf(reply.rows); bytes > 0) {
    const size_t fit = std::max(kReplyBytes * reply.rows.size() / bytes, kFewestRows);
    // A few small rows say little about the others.
    if (fit < usual || reply.rows.size() >= std::min(usual, kRowsOfFirstRead)) rows_per_read_ = fit;
  }
  return reply;
}

}  // namespace calllog
