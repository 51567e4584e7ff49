#include "base/checksum.h"
#include "base/varint.h"
#include "hbase_client/hfile/writer.h"
#include "tests/support/fixtures.h"

namespace calllog {
namespace {

using namespace std::string_view_literals;

uint64_t BigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

// Undoes the PREFIX encoding of one data block.
void ReadCells(std::string_view content, std::vector<Row>& rows) {
  content.remove_prefix(6);  // the encoding, and the size without it
  std::string key;
  while (!content.empty()) {
    std::array<uint64_t, 3> sizes{};
    for (uint64_t& size : sizes) ASSERT_TRUE(TakeVarint(content, size));
    const auto [own, value, shared] = sizes;
    key = key.substr(0, shared).append(content.substr(0, own));
    const size_t row_size = BigEndian(key.substr(0, 2));
    const std::string column = key.substr(2 + row_size + 1, key.size() - row_size - 12);
    ASSERT_EQ(key.substr(key.size() - 9), "\0\0\0\0\0\0\x30\x39\x04"sv);  // a put at 12,345
    rows.push_back(
        {key.substr(2, row_size),
         {{column.substr(0, 2), column.substr(2), std::string(content.substr(own, value))}}});
    content.remove_prefix(own + value);
  }
}

// The system tests have HBase itself load such files.
TEST(HFile, ItsBlocksHaveRightChecksumsAndGiveBackEveryCell) {
  const Scratch scratch;
  std::vector<Row> rows;
  hfile::Writer writer(File(scratch / "file", O_WRONLY | O_CREAT), 12'345);
  for (size_t i = 0; i < 3000; ++i) {
    rows.push_back({fmt::format("{:05}", i / 2),
                    {{"f1", i % 2 == 0 ? "#a" : "b", std::string(i == 7 ? 70'000 : i % 50, 'v')}}});
    writer.Add(rows.back().key, rows.back().cells[0].ref());
  }
  writer.Finish();

  const std::string bytes = ReadFile(scratch / "file");
  std::string_view rest = bytes;
  std::vector<Row> found;
  std::vector<std::string_view> kinds;
  while (rest.size() > 4096) {
    constexpr size_t kHeader = 33;
    const std::string_view checked = rest.substr(0, BigEndian(rest.substr(29, 4)));
    const size_t chunk = BigEndian(rest.substr(25, 4));
    for (size_t i = 0; i * chunk < checked.size(); ++i) {
      ASSERT_EQ(BigEndian(rest.substr(checked.size() + 4 * i, 4)),
                Crc32(checked.substr(i * chunk, chunk)));
    }
    if (kinds.emplace_back(rest.substr(0, 8)) == "DATABLKE")
      ReadCells(checked.substr(kHeader), found);
    rest.remove_prefix(kHeader + BigEndian(rest.substr(8, 4)));
  }
  EXPECT_TRUE(found == rows);
  EXPECT_THAT(kinds, testing::ElementsAre("DATABLKE", "DATABLKE", "DATABLKE", "DATABLKE",
                                          "IDXLEAF2", "IDXROOT2", "IDXROOT2", "FILEINF2"));
  EXPECT_TRUE(rest.starts_with("TRABLK\"$"));
  EXPECT_TRUE(rest.ends_with("\x03\0\0\x03"sv));
}

}  // namespace
}  // namespace calllog
