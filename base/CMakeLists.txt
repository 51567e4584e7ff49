calllog_add_library(base
  UNITY_BATCH_SIZE 6
  PUBLIC PkgConfig::fmt PkgConfig::zlib PkgConfig::cpp-httplib Threads::Threads
  PRIVATE PkgConfig::spdlog PkgConfig::simdjson PkgConfig::libssl PkgConfig::libcrypto)

calllog_add_tests(base)
