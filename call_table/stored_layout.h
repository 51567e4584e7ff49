// A table's layout, as it is kept in the table's schema and in its companion.
#pragma once

#include <optional>
#include <string>

#include "hbase_client/schema.h"
#include "rowkey/layout.h"

namespace calllog {

struct StoredLayout : Layout {
  bool operator==(const StoredLayout&) const = default;

  bool time_view = true;  // the table was created with one, or has been given one
};

// The parts of a layout that the user named.
struct StatedLayout {
  // With the defaults for the rest.
  StoredLayout Completed(const StoredLayout& defaults = {}) const;

  std::optional<int> buckets;
  std::optional<Zone> zone;
  std::optional<CellSet> cells;
  std::optional<std::string> country;
  std::optional<bool> time_view;
};

// What --country says for an empty one.
inline constexpr std::string_view kNoCountry = "none";

// In the newest format, which earlier releases refuse.
Properties ToProperties(const StoredLayout& layout);

// Nothing if the properties hold none. Throws Error for a later format, and UsageError where
// `stated` contradicts it. `table` is for messages.
std::optional<StoredLayout> ReadLayout(Properties stored, const StatedLayout& stated,
                                       const std::string& table);

// The options that name a layout, such as "--regions 6 --timezone UTC ...".
std::string AsOptions(const StoredLayout& layout);

Schema SchemaFor(const StoredLayout& layout);
Schema CompanionSchemaFor(const Layout& layout);

// Where a schema keeps its layout.
Properties LayoutPropertiesOf(const Schema& schema);
// Whether the table's format promises a companion table. Version 1 gets one when it needs it.
bool RequiresCompanion(const Properties& stored);

}  // namespace calllog
