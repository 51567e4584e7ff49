calllog_add_library(coprocessor_sim
  PUBLIC rowkey hbase_client)

calllog_add_tests(coprocessor_sim)
