# Installs the program, and the controller library as the package `tactile` with the target tactile::kube.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS tactile COMPONENT program)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tactile)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tactile)
foreach(name IN ITEMS core store net kube)
  install(TARGETS tactile_${name} EXPORT tactile COMPONENT library INCLUDES DESTINATION ${headers})
  install(DIRECTORY src/${name} DESTINATION ${headers} COMPONENT library FILES_MATCHING PATTERN "*.hpp")
endforeach()
install(EXPORT tactile NAMESPACE tactile:: FILE targets.cmake DESTINATION ${package} COMPONENT library)
write_basic_package_version_file(tactile-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tactile-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/tactile-config-version.cmake
        DESTINATION ${package} COMPONENT library)
