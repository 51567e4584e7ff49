# The toolchain of the sanitizer and fuzzer builds. Clang compiles instrumented code in less than
# half of GCC's time. It uses the C++ library of the g++ on PATH, as the release build does.
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_LINKER_TYPE LLD)
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_directory)
# Warnings are left to the release build and to clang-tidy.
set(CMAKE_CXX_FLAGS_INIT "--gcc-install-dir=${gcc_directory} -w")
