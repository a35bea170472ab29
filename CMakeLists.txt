cmake_minimum_required(VERSION 4.4)
project(tactile VERSION 0.1.0 LANGUAGES CXX)

option(TACTILE_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
option(TACTILE_COVERAGE "Instrument for gcov" OFF)
option(TACTILE_FUZZ "Link the fuzz targets with libFuzzer; needs clang" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/module.cmake)

# The architecture: a folder of src/ may include only what it USES, and what those use.
tactile_module(core LINKS fmt::fmt Boost::headers Boost::json PkgConfig::yaml OpenSSL::Crypto)
tactile_module(store USES core)
tactile_module(net USES core LINKS CURL::libcurl OpenSSL::SSL Threads::Threads)
tactile_module(kube USES core store net LINKS PkgConfig::prometheus)
add_library(tactile::kube ALIAS tactile_kube)

# A project that fetches this one wants the controller library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# It replaces malloc in each program that links it.
find_package(mimalloc CONFIG REQUIRED)
include(cmake/libraries.cmake)
tactile_module(events USES core)
tactile_module(jinja USES core LINKS PkgConfig::re2)
tactile_module(config USES core LINKS PkgConfig::re2 SOURCES ${TACTILE_BUNDLED_LIBRARIES})
tactile_module(render USES core store jinja config)
tactile_module(haproxy USES core net)
tactile_module(pipeline USES render haproxy)
tactile_module(offline USES pipeline)
tactile_module(validation USES offline)
tactile_module(agent USES core net haproxy LINKS mimalloc)
tactile_module(controller USES events kube pipeline validation agent)
tactile_module(cli USES controller offline PROGRAM tactile)

add_subdirectory(examples/sum)
include(cmake/package.cmake)

if(TACTILE_TESTS)
  add_executable(note-controller tests/programs/note_controller.cpp)
  target_link_libraries(note-controller PRIVATE tactile::kube)
  add_executable(render-cases tests/programs/render_cases.cpp)
  target_include_directories(render-cases PRIVATE tests/unit)
  target_link_libraries(render-cases PRIVATE tactile_jinja)
  include(cmake/fuzz.cmake)
endif()
