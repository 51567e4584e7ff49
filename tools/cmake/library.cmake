# Gives `target` an include directory that contains only the top-level `directory`. The repository's
# root is not on any include path, so including a header of a library that is not a declared
# dependency is a compile error.
function(calllog_export_headers target scope directory)
  set(include_directory ${PROJECT_BINARY_DIR}/include/${directory})
  file(MAKE_DIRECTORY ${include_directory})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${include_directory}/${directory} SYMBOLIC)
  target_include_directories(${target} ${scope} ${include_directory})
endfunction()

# Defines the target precompiled_`level` for calllog_set_optimization. It holds the standard headers
# that most sources use, and the headers in the remaining arguments.
function(calllog_add_precompiled_header level)
  file(CONFIGURE OUTPUT precompiled_${level}.cc CONTENT "")
  add_library(precompiled_${level} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/precompiled_${level}.cc)
  target_compile_options(precompiled_${level} PRIVATE -${level})
  target_precompile_headers(precompiled_${level} PRIVATE <algorithm> <atomic> <chrono> <condition_variable> <deque>
                            <filesystem> <functional> <future> <map> <memory> <mutex> <optional> <random> <set> <span>
                            <string> <thread> <vector> <fmt/format.h> ${ARGN})
endfunction()

# In the release build, compiles `target` at the optimization `level`, such as O2. Only a unity
# build uses the precompiled header, so that the other kind detects missing includes.
function(calllog_set_optimization target level)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    target_compile_options(${target} PRIVATE -${level})
    if(CMAKE_UNITY_BUILD)
      target_precompile_headers(${target} REUSE_FROM precompiled_${level})
    endif()
  endif()
endfunction()

# Divides the sources of each directory evenly into unity groups of at most `batch_size`.
function(calllog_group_sources target batch_size sources)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE directories)
  list(REMOVE_DUPLICATES directories)
  foreach(directory ${directories})
    cmake_path(GET directory FILENAME name)
    file(GLOB members ${directory}/*.cc)
    list(LENGTH members member_count)
    math(EXPR group_count "(${member_count} + ${batch_size} - 1) / ${batch_size}")
    foreach(member ${members})
      list(FIND members ${member} index)
      math(EXPR group "${index} * ${group_count} / ${member_count}")
      set_source_files_properties(${member} PROPERTIES UNITY_GROUP ${name}_${group})
    endforeach()
  endforeach()
endfunction()

# Builds the sources below the current directory as the static library `name`.
#
# PUBLIC            libraries that its headers include
# PRIVATE           libraries that only its sources include
# OPTIMIZATION      O2 by default. O1 compiles a third faster, and suits code that is not CPU-bound.
# UNITY_BATCH_SIZE  the maximum of sources in a translation unit of the release build; unlimited by
#                   default. A larger unit makes a full build cheaper and a rebuild slower. Keep
#                   each under 25 s on a 2 GHz core.
#
# Other builds compile a library as one unit, which also detects each name that two sources define.
function(calllog_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OPTIMIZATION;UNITY_BATCH_SIZE" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  calllog_export_headers(${name} PUBLIC ${name})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT arg_OPTIMIZATION)
    set(arg_OPTIMIZATION O2)
  endif()
  calllog_set_optimization(${name} ${arg_OPTIMIZATION})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  if(arg_UNITY_BATCH_SIZE AND CMAKE_BUILD_TYPE STREQUAL Release)
    calllog_group_sources(${name} ${arg_UNITY_BATCH_SIZE} "${sources}")
  endif()
endfunction()

# Builds tests/unit/`library` as the executable `library`_test. It links `library` and the libraries
# in the remaining arguments. Its tests have the CTest label `library`.
function(calllog_add_tests library)
  if(NOT CALLLOG_TESTS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${library}/*.cc)
  add_executable(${library}_test ${sources})
  target_link_libraries(${library}_test PRIVATE ${library} ${ARGN} test_support sanitizer_support)
  set_target_properties(${library}_test PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  calllog_set_optimization(${library}_test O0)
  # CTest gives each test a process, so that tests can wait concurrently.
  gtest_discover_tests(${library}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} NO_PRETTY_VALUES
                       DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${library})
endfunction()
