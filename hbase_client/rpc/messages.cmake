# Generates the messages of HBase's RPC, as the library rpc_messages.
find_program(PROTOBUF_COMPILER protoc REQUIRED)

set(out ${PROJECT_BINARY_DIR}/generated/rpc)
add_custom_command(
  OUTPUT ${out}/hbase.pb.cc ${out}/hbase.pb.h
  COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
  COMMAND ${PROTOBUF_COMPILER} --cpp_out=${out} --proto_path=${CMAKE_CURRENT_LIST_DIR} hbase.proto
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/hbase.proto
  VERBATIM)

add_library(rpc_messages STATIC ${out}/hbase.pb.cc)
target_include_directories(rpc_messages SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_compile_options(rpc_messages PRIVATE -w)
calllog_set_optimization(rpc_messages O2)
target_link_libraries(rpc_messages PUBLIC PkgConfig::protobuf)
