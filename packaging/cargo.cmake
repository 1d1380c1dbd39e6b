# Has cargo build a static archive of each crate, for the system that CMake builds for. Defines the target halfcl_cargo,
# the paths halfcl_archive and halfcl_clblast_archive, and halfcl_system_libraries, which the archives need.

find_program(HALFCL_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH DOC "cargo, of Rust")
if(NOT HALFCL_CARGO)
  message(FATAL_ERROR "halfcl is written in Rust, and cargo is not on the PATH. Install Rust, or set HALFCL_CARGO.")
endif()
set(HALFCL_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(HALFCL_RUST_TARGET "" CACHE STRING "Rust's name for the system; empty to take it from CMake's")

if(MSVC)
  string(TOLOWER "${CMAKE_C_COMPILER_ARCHITECTURE_ID}" processor)
elseif(APPLE AND CMAKE_OSX_ARCHITECTURES)
  set(processor "${CMAKE_OSX_ARCHITECTURES}")
else()
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
endif()
string(REGEX REPLACE "^(amd64|x64)$" x86_64 processor "${processor}")
string(REGEX REPLACE "^arm64$" aarch64 processor "${processor}")

if(HALFCL_RUST_TARGET)
  set(triple "${HALFCL_RUST_TARGET}")
elseif(NOT (CMAKE_CROSSCOMPILING OR WIN32 OR APPLE))
  set(triple "")
elseif(NOT processor MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "halfcl builds for one processor at a time, and knows Rust's names for x86-64 and aarch64. "
    "For \"${processor}\", set HALFCL_RUST_TARGET.")
elseif(MINGW)
  set(triple ${processor}-pc-windows-gnu)
elseif(WIN32)
  set(triple ${processor}-pc-windows-msvc)
elseif(ANDROID)
  set(triple ${processor}-linux-android)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Darwin")
  set(triple ${processor}-apple-darwin)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(triple ${processor}-unknown-linux-gnu)
else()
  message(FATAL_ERROR "halfcl does not know Rust's name for ${CMAKE_SYSTEM_NAME}: set HALFCL_RUST_TARGET.")
endif()

# What `rustc --print native-static-libs` lists, but for the C library.
if(WIN32)
  set(halfcl_system_libraries advapi32 dbghelp kernel32 ntdll userenv ws2_32)
elseif(APPLE)
  set(halfcl_system_libraries m)
elseif(ANDROID)
  set(halfcl_system_libraries dl log m)
else()
  set(halfcl_system_libraries pthread dl m)
endif()

set(options --release --locked --target-dir "${HALFCL_CARGO_TARGET_DIR}")
if(triple)
  list(APPEND options --target ${triple})
endif()
if(triple AND CMAKE_CROSSCOMPILING AND NOT triple MATCHES "msvc$")
  # cargo links shared libraries too, for which it needs the cross compiler. rustc finds MSVC's by itself.
  list(APPEND options --config "target.${triple}.linker='${CMAKE_C_COMPILER}'")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND options --config "target.${triple}.rustflags=['-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}']")
  endif()
endif()

get_filename_component(built "${HALFCL_CARGO_TARGET_DIR}/${triple}/release" ABSOLUTE)
foreach(crate halfcl halfcl_clblast)
  set(${crate}_archive "${built}/${CMAKE_STATIC_LIBRARY_PREFIX}${crate}${CMAKE_STATIC_LIBRARY_SUFFIX}")
endforeach()
add_custom_target(halfcl_cargo
  COMMAND "${HALFCL_CARGO}" build ${options}
  BYPRODUCTS "${halfcl_archive}" "${halfcl_clblast_archive}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
# `clean` leaves cargo's folder alone, which other builds may share.
set_directory_properties(PROPERTIES CLEAN_NO_CUSTOM ON)
