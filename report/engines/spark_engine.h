#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "report/workflow/engine.h"

namespace calllog {

struct SparkSettings {
  // Throws UsageError if Spark cannot make a report from this store with these settings.
  void Check(const StoreSettings& store) const;

  // These two are paths or URLs that all of Spark's processes can reach.
  std::string warehouse;
  std::string day_folders;  // empty to read HBase
  std::vector<std::string> arguments;
};

// Runs each step on Spark, as a database of Parquet tables. Those of the last step go into the
// warehouse. `folder` is for local files, and `encoding` is that of CSV files.
std::unique_ptr<Engine> MakeSparkEngine(const SparkSettings& settings,
                                        const std::filesystem::path& folder,
                                        const std::string& encoding, const Stop& stop);

}  // namespace calllog
