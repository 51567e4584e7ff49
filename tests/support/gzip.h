#pragma once

#include <zlib.h>

#include <string>

#include "tests/support/fixtures.h"

namespace calllog {

inline std::string Gzip(const std::string& bytes) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "gz").c_str(), "w");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return ReadFile(scratch / "gz");
}

}  // namespace calllog
