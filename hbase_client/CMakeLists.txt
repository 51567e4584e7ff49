include(gateway/stubs.cmake)
include(rpc/messages.cmake)

calllog_add_library(hbase_client
  UNITY_BATCH_SIZE 4
  PUBLIC base
  PRIVATE gateway_stubs rpc_messages PkgConfig::rocksdb PkgConfig::krb5
          PkgConfig::krb5-gssapi PkgConfig::libssl PkgConfig::libcrypto)

calllog_add_tests(hbase_client rpc_messages)
if(CALLLOG_TESTS)
  target_sources(hbase_client_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/contract/table_contract_test.cc)
endif()
