calllog_add_library(kafka
  PUBLIC base
  PRIVATE PkgConfig::rdkafka)

calllog_add_tests(kafka)
