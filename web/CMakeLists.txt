calllog_add_library(web
  OPTIMIZATION O1
  UNITY_BATCH_SIZE 5
  PUBLIC report PkgConfig::prometheus-cpp-core
  PRIVATE PkgConfig::icu-i18n PkgConfig::icu-uc)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
calllog_embed(web PageFiles ${page_files} ${CHART_JS})

calllog_add_tests(web maintenance)
