#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "report/load/load.h"
#include "report/workflow/engine.h"

namespace calllog {

// Runs each step in this process, into a SQLite file of its name in `folder`.
class SqliteEngine : public Engine {
 public:
  // `encoding` is that of CSV files.
  SqliteEngine(std::filesystem::path folder, std::string encoding, const Stop& stop)
      : folder_(std::move(folder)), encoding_(std::move(encoding)), stop_(stop) {}

  void Load(const ReportInput& input) override;
  sqlite::Values Run(const Step& step, const std::vector<std::string>& after,
                     const sqlite::Values& parameters) override;
  std::filesystem::path Collect(const Step& last,
                                const std::vector<std::string>& /*wanted*/) override {
    return folder_ / last.name;
  }

 private:
  const std::filesystem::path folder_;
  const std::string encoding_;
  const Stop& stop_;
  Attachments loaded_;
};

}  // namespace calllog
