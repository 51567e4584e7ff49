calllog_add_library(cli
  OPTIMIZATION O1
  UNITY_BATCH_SIZE 5
  PUBLIC consumer generator maintenance shipper web
  PRIVATE PkgConfig::tomlplusplus)

calllog_add_tests(cli)
