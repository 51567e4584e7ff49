// The part of HBase's Thrift2 interface that calllog uses. Only method names, field ids and types
// go over the wire, so the other names are our own. Puts carry no timestamp: the region server's
// clock applies.

namespace cpp calllog.thrift2

exception IoError { 1: optional string message }
exception IllegalArgument { 1: optional string message }

enum Durability { SYNC_WAL = 3, FSYNC_WAL = 4 }

struct ColumnValue {
  1: required binary family
  2: required binary qualifier
  3: required binary value
}

struct Put {
  1: required binary row
  2: required list<ColumnValue> cells
  6: optional Durability durability
}

struct Delete {
  1: required binary row
  7: optional Durability durability
}

struct Get { 1: required binary row }
struct Column { 1: required binary family }

struct Scan {
  1: optional binary start
  2: optional binary stop
  3: optional list<Column> columns
  4: optional i32 caching
  7: optional binary filter
  8: optional i32 cellsPerResult
  12: optional bool cacheBlocks
}

struct Result {
  1: optional binary row
  2: required list<ColumnValue> cells
}

struct Name {
  1: optional binary space
  2: required binary qualifier
}

struct FamilyDescriptor {
  1: required binary name
  2: optional map<binary, binary> attributes
  3: optional map<string, string> configuration
}

struct TableDescriptor {
  1: required Name name
  2: optional list<FamilyDescriptor> families
  3: optional map<binary, binary> attributes
}

struct NamespaceDescriptor { 1: required string name }
struct RegionInfo { 3: optional binary start }
struct RegionLocation { 2: required RegionInfo region }

service Gateway {
  void putMultiple(1: required binary table, 2: required list<Put> puts) throws (1: IoError io)
  list<Result> getMultiple(1: required binary table, 2: required list<Get> gets)
    throws (1: IoError io)
  list<Delete> deleteMultiple(1: required binary table, 2: required list<Delete> deletes)
    throws (1: IoError io)
  list<Result> getScannerResults(1: required binary table, 2: required Scan scan, 3: i32 rows)
    throws (1: IoError io)
  list<Result> getScannerRows(1: required i32 id, 2: i32 rows)
    throws (1: IoError io, 2: IllegalArgument illegal)
  list<RegionLocation> getAllRegionLocations(1: required binary table) throws (1: IoError io)

  // From HBase 2.2 and 1.7.1.
  list<NamespaceDescriptor> listNamespaceDescriptors() throws (1: IoError io)
  void createNamespace(1: required NamespaceDescriptor descriptor) throws (1: IoError io)
  bool tableExists(1: Name name) throws (1: IoError io)
  TableDescriptor getTableDescriptor(1: required Name name) throws (1: IoError io)
  void createTable(1: required TableDescriptor descriptor, 2: list<binary> splitKeys)
    throws (1: IoError io)
  void modifyColumnFamily(1: required Name name, 2: required FamilyDescriptor family)
    throws (1: IoError io)

  // From HBase 2.3 and 1.7.1, in both interfaces: 1 or 2.
  i32 getThriftServerType()
}
