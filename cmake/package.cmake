# Installs the program, and the controller library as the package `tactile` with the target tactile::kube.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS tactile COMPONENT program)
# A distribution's C++ runtime may be older than the compiler's. Linked statically, it would clash with the one that
# the other libraries load.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so OUTPUT_VARIABLE runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${runtime} runtime)
install(FILES ${runtime} RENAME libstdc++.so.6 DESTINATION lib/tactile COMPONENT program)
set_target_properties(tactile PROPERTIES INSTALL_RPATH $ORIGIN/../lib/tactile)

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

# `make deb` packs the program without the library.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} tactile program /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "template-driven HAProxy ingress controller for Kubernetes")
set(CPACK_PACKAGE_DESCRIPTION "Tactile watches Kubernetes resources, renders HAProxy's configuration from
templates, checks it and applies it. It needs HAProxy 3.0 or later.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Tactile project")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Debian 12's HAProxy is too old, so as a dependency it would make the package uninstallable there.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "haproxy (>= 3.0), ca-certificates")
include(CPack)
