# Compiles files into a library, as `const EmbeddedFiles& calllog::<accessor>()`.
function(calllog_embed library accessor)
  set(entries "")
  foreach(path ${ARGN})
    cmake_path(GET path FILENAME name)
    file(SIZE ${path} size)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "{\"${name}\", {\"${bytes}\", ${size}}},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})

  set(source ${PROJECT_BINARY_DIR}/generated/${accessor}.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "base/embedded_files.h"
namespace calllog {
const EmbeddedFiles& @accessor@() {
  static const EmbeddedFiles kFiles = {@entries@};
  return kFiles;
}
}
]])
  target_sources(${library} PRIVATE ${source})
endfunction()
