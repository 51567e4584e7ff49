calllog_add_library(rowkey
  PUBLIC base ${CCTZ_LIBRARY})

calllog_add_tests(rowkey)
