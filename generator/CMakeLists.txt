calllog_add_library(generator
  PUBLIC record)

calllog_add_tests(generator)
