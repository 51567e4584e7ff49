# Generates the clients of both gateway interfaces, as the library gateway_stubs.
find_program(THRIFT_COMPILER thrift REQUIRED)

set(stubs_dir ${PROJECT_BINARY_DIR}/generated)
foreach(api thrift1 thrift2)
  set(idl ${CMAKE_CURRENT_LIST_DIR}/${api}.thrift)
  set(out ${stubs_dir}/${api})
  add_custom_command(
    OUTPUT ${out}/Gateway.cpp ${out}/Gateway.h ${out}/Gateway.tcc ${out}/${api}_types.cpp ${out}/${api}_types.h
           ${out}/${api}_types.tcc
    COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
    # With templates, the unused server and concurrent client are never instantiated.
    COMMAND ${THRIFT_COMPILER} --gen cpp:no_skeleton,moveable_types,templates,no_default_operators -out ${out} ${idl}
    # Both services have one name, and so would their include guards.
    COMMAND sed -i "s/Gateway_\\(H\\|TCC\\)/${api}_&/" ${out}/Gateway.h ${out}/Gateway.tcc
    DEPENDS ${idl}
    VERBATIM)
  list(APPEND stubs ${out}/Gateway.cpp ${out}/${api}_types.cpp)
endforeach()

add_library(gateway_stubs STATIC ${stubs})
target_include_directories(gateway_stubs SYSTEM PUBLIC ${stubs_dir})
target_compile_options(gateway_stubs PRIVATE -w)
calllog_set_optimization(gateway_stubs O2)
target_link_libraries(gateway_stubs PUBLIC PkgConfig::thrift)
