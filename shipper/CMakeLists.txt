calllog_add_library(shipper
  OPTIMIZATION O1
  PUBLIC follower kafka)

calllog_add_tests(shipper)
