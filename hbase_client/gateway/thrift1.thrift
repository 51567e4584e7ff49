// The part of HBase's Thrift1 interface that calllog uses. Only method names, field ids and types
// go over the wire, so the other names are our own.

namespace cpp calllog.thrift1

typedef map<binary, binary> Attributes

exception IoError { 1: string message }
exception IllegalArgument { 1: string message }

// Field 4, writeToWAL, is left out so that the gateway's default, true, always applies.
struct Mutation {
  1: bool isDelete = false
  2: binary column
  3: binary value
}

struct RowMutations {
  1: binary row
  2: list<Mutation> mutations
}

struct Value { 1: binary value }

struct Result {
  1: binary row
  2: optional map<binary, Value> columns
}

struct Scan {
  1: optional binary start
  2: optional binary stop
  4: optional list<binary> columns
  5: optional i32 caching
  6: optional binary filter
  7: optional i32 cellsPerResult
  10: optional bool cacheBlocks
}

struct FamilyDescriptor { 1: binary name }
struct RegionInfo { 1: binary start }

service Gateway {
  void mutateRows(1: binary table, 2: list<RowMutations> rows, 3: Attributes attributes)
    throws (1: IoError io, 2: IllegalArgument illegal)
  list<Result> getRows(1: binary table, 2: list<binary> rows, 3: Attributes attributes)
    throws (1: IoError io)
  i32 scannerOpenWithScan(1: binary table, 2: Scan scan, 3: Attributes attributes)
    throws (1: IoError io)
  list<Result> scannerGetList(1: i32 id, 2: i32 rows)
    throws (1: IoError io, 2: IllegalArgument illegal)
  void scannerClose(1: i32 id) throws (1: IoError io, 2: IllegalArgument illegal)
  map<binary, FamilyDescriptor> getColumnDescriptors(1: binary table) throws (1: IoError io)
  list<RegionInfo> getTableRegions(1: binary table) throws (1: IoError io)
}
