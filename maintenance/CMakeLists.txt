calllog_add_library(maintenance
  PUBLIC call_table)

calllog_add_tests(maintenance query)
