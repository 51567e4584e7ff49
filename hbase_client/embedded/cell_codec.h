// The value of an entry in the embedded store: a row's cells in one family. Each is its qualifier
// and then its value, both as a base-128 length followed by the bytes.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hbase_client/row.h"

namespace rocksdb {
class MergeOperator;
}  // namespace rocksdb

namespace calllog {

void AppendCell(std::string_view qualifier, std::string_view value, std::string& entry);

// Appends the entry's cells whose qualifiers have the prefix, in qualifier order; of two with one
// qualifier, the later one. False if the entry is damaged.
bool DecodeCells(std::string_view entry, const std::string& family,
                 std::string_view qualifier_prefix, std::vector<Cell>& cells);

// Lets a put set some cells of a row and keep the others, without reading them first.
std::shared_ptr<rocksdb::MergeOperator> MakeCellMerger();

}  // namespace calllog
