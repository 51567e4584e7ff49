calllog_add_library(follower
  OPTIMIZATION O1
  UNITY_BATCH_SIZE 5
  PUBLIC record)

calllog_add_tests(follower)
