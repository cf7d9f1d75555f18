# cmake --toolchain PREFIX/share/cmake/linkmend/toolchain.cmake
#
# Turns linkmend on in a project that does not know of it. Each language's compiler becomes a link to linkmend
# that is tied to the compiler which CMAKE_<LANG>_COMPILER, FC, CC or CXX names, or else the first on PATH.
get_filename_component(linkmend_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/linkmend" ABSOLUTE)
set(linkmend_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "linkmend's CMake package")

function(linkmend_wrap_compiler language variable)
  separate_arguments(words UNIX_COMMAND "$ENV{${variable}}")
  if(CMAKE_${language}_COMPILER)
    set(words ${CMAKE_${language}_COMPILER})
  endif()
  list(POP_FRONT words name)
  if(NOT name)
    set(name ${ARGN})
  endif()
  find_program(compiler NAMES ${name} NO_CACHE)
  if(compiler)
    get_filename_component(real "${compiler}" REALPATH)
  endif()
  if(NOT compiler OR real MATCHES "/linkmend$")
    return()
  endif()
  get_filename_component(name "${compiler}" NAME)
  execute_process(COMMAND "${linkmend_program}" shims "${CMAKE_BINARY_DIR}/linkmend-shims" "${compiler}"
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_${language}_COMPILER "${CMAKE_BINARY_DIR}/linkmend-shims/${name}" ${words} CACHE STRING "" FORCE)
endfunction()

# A try_compile takes its compilers from the project, and CMake reads this file more than once.
get_property(linkmend_in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT linkmend_in_try_compile AND NOT LINKMEND_WRAPPED)
  linkmend_wrap_compiler(Fortran FC gfortran nvfortran f95)
  linkmend_wrap_compiler(C CC cc gcc nvc)
  linkmend_wrap_compiler(CXX CXX c++ g++ nvc++)
  set(LINKMEND_WRAPPED ON CACHE INTERNAL "The compilers are links to linkmend")
endif()
