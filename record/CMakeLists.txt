calllog_add_library(record
  UNITY_BATCH_SIZE 6
  PUBLIC rowkey
  PRIVATE PkgConfig::simdjson PkgConfig::tomlplusplus ${PHONENUMBER_LIBRARY} PkgConfig::protobuf
          PkgConfig::icu-uc)
# Debian's Abseil, which libphonenumber uses, includes a header that the C++ library warns about.
target_compile_options(record PRIVATE -Wno-cpp)

file(GLOB format_files CONFIGURE_DEPENDS formats/*)
calllog_embed(record BuiltInFormatFiles ${format_files})

calllog_add_tests(record)
