# Makes libraries of cargo's archives that export a list of names and nothing else.
#
# cargo's own libraries would not do. Its archive shows all of Rust's standard library, which clashes with any other
# Rust archive in a program. And on Windows and macOS, its stand-in exports halfcl's functions too.

# lld learns the processor from an object, and MSVC's linker the C library.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_library(halfcl_empty OBJECT "${PROJECT_BINARY_DIR}/empty.c")
target_compile_options(halfcl_empty PRIVATE $<$<NOT:$<BOOL:${WIN32}>>:-fno-lto>)
set_target_properties(halfcl_empty PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The names of the functions in some headers. Those that end in _ are not the library's.
function(halfcl_declared_functions result)
  set(names "")
  foreach(header IN LISTS ARGN)
    file(READ "${header}" text)
    string(REGEX MATCHALL "\n[a-z][a-z0-9_ ]*[ *]halfcl_[a-z0-9_]*[a-z0-9]\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[ *]([a-z0-9_]+)\\($" "\\1")
    list(APPEND names ${declarations})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  endforeach()
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

function(halfcl_write_lines file)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT "${file}" CONTENT "${lines}\n")
endfunction()

# Links a crate's archive into the one object CRATE.o, in which only `names` are global.
function(halfcl_object crate names)
  set(object "${PROJECT_BINARY_DIR}/${crate}.o")
  set(list "${PROJECT_BINARY_DIR}/${crate}.exports")
  if(APPLE)
    list(TRANSFORM names PREPEND _)
    string(REPLACE aarch64 arm64 architecture "${processor}")
    set(commands COMMAND "${CMAKE_C_COMPILER}" --target=${architecture}-apple-macos11 -r -nostdlib
      "-Wl,-exported_symbols_list,${list}" "${${crate}_archive}" -o "${object}")
  else()
    list(TRANSFORM names PREPEND --undefined= OUTPUT_VARIABLE wanted)
    # A linker drops a group of sections that it has seen before, which a local symbol in there would not survive.
    set(commands COMMAND "${CMAKE_LINKER}" -r ${wanted} $<TARGET_OBJECTS:halfcl_empty> "${${crate}_archive}"
      -o "${object}"
      COMMAND "${CMAKE_OBJCOPY}" "--keep-global-symbols=${list}" --strip-debug --remove-section=.group
      --remove-section=.llvmbc --remove-section=.llvmcmd "${object}")
  endif()
  halfcl_write_lines("${list}" ${names})
  add_custom_command(OUTPUT "${object}" ${commands} DEPENDS "${${crate}_archive}" "${list}" VERBATIM)
  # Two libraries hold the object, and must not both make it at once.
  add_custom_target(${crate}_object DEPENDS "${object}")
  add_dependencies(${crate}_object halfcl_cargo halfcl_empty)
endfunction()

function(halfcl_shared_library crate names)
  if(WIN32)
    halfcl_write_lines("${PROJECT_BINARY_DIR}/${crate}.def" EXPORTS ${names})
    add_library(${crate} SHARED "${PROJECT_BINARY_DIR}/${crate}.def" $<TARGET_OBJECTS:halfcl_empty>)
    add_dependencies(${crate} halfcl_cargo)
    target_link_libraries(${crate} PRIVATE "${${crate}_archive}")
    set_target_properties(${crate} PROPERTIES PREFIX "")
  else()
    halfcl_object(${crate} "${names}")
    add_library(${crate} SHARED "${PROJECT_BINARY_DIR}/${crate}.o")
    add_dependencies(${crate} ${crate}_object)
  endif()
  set_target_properties(${crate} PROPERTIES
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_libraries(${crate} PRIVATE ${halfcl_system_libraries})
  if(APPLE)
    target_link_options(${crate} PRIVATE LINKER:-dead_strip)
  elseif(MINGW)
    # Or the DLL would need GCC's own beside it.
    target_link_options(${crate} PRIVATE LINKER:--gc-sections -static-libgcc)
  elseif(NOT WIN32)
    target_link_options(${crate} PRIVATE LINKER:--gc-sections,-z,relro,-z,now)
  endif()
  if(ANDROID)
    target_link_options(${crate} PRIVATE LINKER:-z,max-page-size=16384) # Some phones have pages of that size.
  endif()
endfunction()

# On Windows this is cargo's archive as it is, to be installed as halfcl_static_name. A DLL that holds it exports none
# of it: MSVC's linker exports only what it is told to, and MinGW's is told not to.
function(halfcl_static_library target crate)
  if(WIN32)
    set(name lib${crate}.a)
    if(NOT MINGW)
      set(name ${crate}_static.lib) # The import library has the plain name.
    endif()
    set(halfcl_static_name ${name} PARENT_SCOPE)
    add_library(${target} INTERFACE)
    add_dependencies(${target} halfcl_cargo)
    target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:${${crate}_archive}>"
      "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${name}>")
    if(MINGW)
      target_link_options(${target} INTERFACE LINKER:--exclude-libs,${name})
    endif()
  else()
    add_library(${target} STATIC "${PROJECT_BINARY_DIR}/${crate}.o")
    add_dependencies(${target} ${crate}_object)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME ${crate})
  endif()
  target_link_libraries(${target} INTERFACE ${halfcl_system_libraries})
endfunction()
