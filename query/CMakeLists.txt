calllog_add_library(query
  PUBLIC record call_table)

calllog_add_tests(query)
