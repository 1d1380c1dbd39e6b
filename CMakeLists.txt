# halfcl's libraries as CMake targets, and the one description of what is installed where. `make install` and
# `make dist` run this too.
cmake_minimum_required(VERSION 3.18...3.31)

file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(halfcl VERSION ${version} LANGUAGES C)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml clblast/exports.txt)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(HALFCL_INSTALL "Install halfcl's libraries, headers and package descriptions" ${is_top_level})

include(GNUInstallDirs)
include(packaging/cargo.cmake)
include(packaging/libraries.cmake)

set(headers include/halfcl.h include/halfcl_convert.h include/halfcl_device.h)
halfcl_declared_functions(functions include/halfcl.h include/halfcl_convert.h)
halfcl_shared_library(halfcl "${functions}")
halfcl_static_library(halfcl_static halfcl)
foreach(target halfcl halfcl_static)
  target_include_directories(${target} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

file(STRINGS clblast/exports.txt functions)
if(WIN32 OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  list(FILTER functions INCLUDE REGEX "^CLBlast") # CLBlast's C++ names are spelt otherwise there.
endif()
halfcl_shared_library(halfcl_clblast "${functions}")

add_library(halfcl::halfcl ALIAS halfcl)
add_library(halfcl::static ALIAS halfcl_static)
add_library(halfcl::clblast ALIAS halfcl_clblast)
set_target_properties(halfcl_static PROPERTIES EXPORT_NAME static)
set_target_properties(halfcl_clblast PROPERTIES EXPORT_NAME clblast)

if(NOT HALFCL_INSTALL)
  return()
endif()

install(TARGETS halfcl halfcl_static halfcl_clblast EXPORT halfcl)
if(WIN32)
  install(FILES "${halfcl_archive}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME "${halfcl_static_name}")
endif()
install(FILES ${headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

# The descriptions hold only relative paths, so the tree can be moved.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(halfclConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT halfcl NAMESPACE halfcl:: FILE halfclConfig.cmake DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/halfcl")
install(FILES "${PROJECT_BINARY_DIR}/halfclConfigVersion.cmake" DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/halfcl")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN halfcl_system_libraries " -l" private_libraries)
foreach(name halfcl halfcl-clblast)
  configure_file(packaging/${name}.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
