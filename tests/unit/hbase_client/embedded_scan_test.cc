#include <random>
#include <set>

#include "hbase_client/store.h"
#include "tests/support/fixtures.h"
#include "tests/support/table_fixtures.h"

namespace calllog {
namespace {

// Files are passed over by the first bytes of their keys, so keys and bounds here end around there.
TEST(EmbeddedScan, FiltersHideNoRowOfAnyRange) {
  const Scratch scratch;
  const StoreSettings store{.location = scratch / "store"};
  const TableName name("test:rows");
  Retrier retrier(Millis(1000));
  std::mt19937 random(1);
  const auto any_key = [&] {
    std::string key(10, 'k');
    for (auto more = random() % 8; more > 0; --more) key += static_cast<char>('a' + random() % 3);
    return key;
  };
  std::set<std::string> keys;
  for (int file = 0; file < 4; ++file) {
    const auto table = OpenTable(store, name, Access::kWrite, retrier);
    table->Create({.families = {{"f1", {}}}});
    std::vector<Row> rows(60);
    for (Row& row : rows) row = {*keys.insert(any_key()).first, {{"f1", "q", "v"}}};
    PutRows(*table, rows);
  }

  const auto table = OpenTable(store, name, Access::kRead, retrier);
  for (int round = 0; round < 2000; ++round) {
    const std::string start = any_key();
    const std::string stop = round % 2 == 0 ? PrefixEnd(start) : std::max(start + 'a', any_key());
    std::vector<std::string> found;
    for (const Row& row : AllRows(*table, {.start = start, .stop = stop, .limit = 50})) {
      found.push_back(row.key);
    }
    ASSERT_EQ(found, std::vector(keys.lower_bound(start), keys.lower_bound(stop)))
        << start << " to " << stop;
  }
}

}  // namespace
}  // namespace calllog
