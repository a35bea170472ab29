# Embeds library/ in the binary: TACTILE_BUNDLED_LIBRARIES is the generated source.
file(GLOB_RECURSE library_files CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/library/*.j2 ${PROJECT_SOURCE_DIR}/library/*.yaml)
set(TACTILE_BUNDLED_LIBRARIES ${PROJECT_BINARY_DIR}/bundled_libraries.cpp)
add_custom_command(
  OUTPUT ${TACTILE_BUNDLED_LIBRARIES}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${library_files}"
          -DOUTPUT=${TACTILE_BUNDLED_LIBRARIES} -P ${CMAKE_CURRENT_LIST_DIR}/embed_libraries.cmake
  DEPENDS ${library_files} ${CMAKE_CURRENT_LIST_DIR}/embed_libraries.cmake
  COMMENT "Embedding the template libraries"
  VERBATIM)
