find_package(GTest REQUIRED)
include(GoogleTest)

# The sanitizer's default options. They must be linked into each executable directly.
if(CALLLOG_SANITIZE STREQUAL "thread")
  add_library(sanitizer_support OBJECT tsan_support.cc)
elseif(CALLLOG_SANITIZE)
  add_library(sanitizer_support OBJECT asan_support.cc)
else()
  add_library(sanitizer_support INTERFACE)
endif()
if(CALLLOG_SANITIZE)
  target_link_options(sanitizer_support INTERFACE -rdynamic)
endif()

add_library(test_support INTERFACE)
calllog_export_headers(test_support INTERFACE tests)
target_link_libraries(test_support INTERFACE GTest::gmock GTest::gtest_main)

calllog_add_precompiled_header(O0 <gmock/gmock.h>)
target_link_libraries(precompiled_O0 PRIVATE GTest::gmock)
