#include "base/sorter.h"

#include <algorithm>
#include <random>

#include "tests/support/fixtures.h"

namespace calllog {
namespace {

TEST(Sorter, AgreesWithSortingInMemoryAndLeavesNoFile) {
  std::mt19937 random(3);
  for (const size_t count : {0, 1, 3000}) {
    const Scratch scratch;
    Sorter sorter(scratch / "", /*memory=*/4000);
    std::vector<std::string> entries(count);
    for (std::string& entry : entries) {
      entry.assign(random() % 500 == 0 ? 100'000 : random() % 12, 'k');
      for (auto more = random() % 4; more > 0; --more) entry += "\0a\xFF"[random() % 3];
      sorter.Add(entry);
    }
    std::ranges::sort(entries);
    for (const auto finish : {&Sorter::Finish, &Sorter::FinishAndMerge}) {
      (sorter.*finish)();
      std::vector<std::string> sorted;
      for (Sorter::Reader reader(sorter); const auto entry = reader.Next();)
        sorted.emplace_back(*entry);
      EXPECT_TRUE(sorted == entries);
    }
    EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
  }
}

}  // namespace
}  // namespace calllog
