calllog_add_library(call_table
  UNITY_BATCH_SIZE 4
  PUBLIC coprocessor_sim)

calllog_add_tests(call_table)
