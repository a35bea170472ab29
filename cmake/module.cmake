if(TACTILE_TESTS)
  find_package(GTest CONFIG REQUIRED)
  enable_testing()
endif()

# Makes src/NAME the library tactile_NAME, and tests/unit/NAME the program NAME_test.
# With PROGRAM, the folder's main.cpp becomes that executable.
function(tactile_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROGRAM" "USES;LINKS;SOURCES")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(target tactile_${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)

  set(visible ${name})
  foreach(used IN LISTS arg_USES)
    get_target_property(inherited tactile_${used} TACTILE_VISIBLE)
    list(APPEND visible ${inherited})
    list(APPEND arg_LINKS tactile_${used})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  set(stamp ${PROJECT_BINARY_DIR}/${name}.layering)
  set(check ${PROJECT_SOURCE_DIR}/cmake/check_layering.cmake)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DVISIBLE=${visible}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${check}
    COMMENT "Checking the includes of src/${name}"
    VERBATIM)

  list(REMOVE_ITEM files ${folder}/main.cpp)
  add_library(${target} STATIC ${files} ${arg_SOURCES} ${stamp})
  set_target_properties(${target} PROPERTIES TACTILE_VISIBLE "${visible}" LINKER_LANGUAGE CXX EXPORT_NAME ${name})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_link_libraries(${target} PUBLIC ${arg_LINKS})

  if(arg_PROGRAM AND EXISTS ${folder}/main.cpp)
    add_executable(${arg_PROGRAM} ${folder}/main.cpp)
    target_compile_definitions(${arg_PROGRAM} PRIVATE TACTILE_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${arg_PROGRAM} PRIVATE ${target})
  endif()

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cpp)
  if(TACTILE_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
    # Optimising the tests themselves takes longer than it saves. GoogleTest's assertions end in an `else`.
    target_compile_options(${name}_test PRIVATE -O0 -Wno-dangling-else)
    target_link_libraries(${name}_test PRIVATE ${target} GTest::gmock_main)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()
