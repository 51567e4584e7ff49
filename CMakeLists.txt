cmake_minimum_required(VERSION 4.4)
project(calllog VERSION 2.0.0 LANGUAGES CXX)

option(CALLLOG_TESTS "Build the tests" OFF)
option(CMAKE_UNITY_BUILD "Compile several sources of a library as one translation unit" ON)
option(CALLLOG_FUZZ "Build the fuzzer; needs Clang" OFF)
set(CALLLOG_SANITIZE "" CACHE STRING "The value of -fsanitize, if any")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "calllog needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initializers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
add_compile_options(-pthread)  # some libraries ask for it, and a precompiled header must agree
if(CMAKE_UNITY_BUILD)
  # GCC treats each source that a unity file includes as a header.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
# Keeps the absolute path out of __FILE__, so that ccache can share objects between clones.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(LINKER:--as-needed)
if(CALLLOG_SANITIZE)
  add_compile_options(-fsanitize=${CALLLOG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CALLLOG_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package CLI11 cpp-httplib fmt krb5 krb5-gssapi icu-i18n icu-uc libcrypto libmariadb libssl nlohmann_json prometheus-cpp-core protobuf rdkafka
                rocksdb simdjson spdlog sqlite3 thrift tomlplusplus zlib)
  pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET ${package})
endforeach()
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(PHONENUMBER_LIBRARY phonenumber REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

include(tools/cmake/embed.cmake)
include(tools/cmake/library.cmake)
calllog_add_precompiled_header(O1)
calllog_add_precompiled_header(O2)

if(CALLLOG_TESTS)
  enable_testing()
  add_subdirectory(tests/support)
endif()

# Each library depends only on those before it.
foreach(library base rowkey record hbase_client coprocessor_sim call_table kafka follower consumer generator shipper query
                maintenance report web cli)
  add_subdirectory(${library})
endforeach()

add_executable(calllog cli/main.cc)
target_compile_definitions(calllog PRIVATE CALLLOG_VERSION="${PROJECT_VERSION}")
target_link_libraries(calllog PRIVATE cli)
include(tools/packaging/install.cmake)

if(CALLLOG_TESTS)
  target_link_libraries(calllog PRIVATE sanitizer_support)
endif()
if(CALLLOG_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
