calllog_add_library(report
  OPTIMIZATION O1
  UNITY_BATCH_SIZE 3
  PUBLIC query PkgConfig::sqlite3
  PRIVATE PkgConfig::libmariadb PkgConfig::tomlplusplus)

file(GLOB workflow_files CONFIGURE_DEPENDS built_in/*)
calllog_embed(report BuiltInWorkflowFiles ${workflow_files})
calllog_embed(report SparkLoadFiles ${CMAKE_CURRENT_SOURCE_DIR}/engines/spark_load.sql)

calllog_add_tests(report maintenance)
