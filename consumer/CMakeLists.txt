calllog_add_library(consumer
  UNITY_BATCH_SIZE 6
  PUBLIC follower call_table kafka PkgConfig::prometheus-cpp-core)

calllog_add_tests(consumer generator)
