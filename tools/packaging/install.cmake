# `cmake --install`, and the Debian package of `cpack`.

include(GNUInstallDirs)

add_custom_command(TARGET calllog POST_BUILD
                   COMMAND ${CMAKE_CURRENT_LIST_DIR}/make-man $<TARGET_FILE:calllog> calllog.1.gz)

# Debian's own C++ library is older than the compiler's, so that one is installed beside the program.
set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/calllog)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} path)
  install(FILES ${path} DESTINATION ${runtime_folder} RENAME ${library})
endforeach()
set_target_properties(calllog PROPERTIES INSTALL_RPATH $ORIGIN/../${runtime_folder})

install(TARGETS calllog)
install(FILES ${PROJECT_BINARY_DIR}/calllog.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES tools/packaging/calllog.service DESTINATION lib/systemd/system)
install(FILES tools/packaging/calllog.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/calllog)
install(FILES tools/packaging/calllog-follow.service tools/packaging/calllog-page.service
        DESTINATION ${CMAKE_INSTALL_DATADIR}/calllog/systemd)
install(FILES ${PROJECT_BINARY_DIR}/calllog-spark.jar DESTINATION ${CMAKE_INSTALL_DATADIR}/calllog OPTIONAL)
install(FILES docker/alerts.yml docker/dashboard.json DESTINATION ${CMAKE_INSTALL_DATADIR}/calllog)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/calllog)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The calllog authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Telephone call records, from Kafka into HBase and out again")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
cmake_host_system_information(RESULT debian_release QUERY DISTRIB_VERSION_ID)
set(CPACK_DEBIAN_PACKAGE_RELEASE deb${debian_release})
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libsasl2-modules-gssapi-mit")
include(CPack)
