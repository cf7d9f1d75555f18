# find_package(linkmend) gives:
#
#   linkmend::linkmend                    the program
#   linkmend_enable()                     sends this directory's compiles and links, and those below, through it
#   linkmend_add_check(TARGET [GPU ccXX]) a test that runs `linkmend check` on the target
#
# Finding the package calls linkmend_enable() unless LINKMEND_ENABLE is OFF. It covers the languages that are
# enabled by then.

get_filename_component(linkmend_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/linkmend" ABSOLUTE)
if(NOT TARGET linkmend::linkmend)
  add_executable(linkmend::linkmend IMPORTED)
  set_target_properties(linkmend::linkmend PROPERTIES IMPORTED_LOCATION "${linkmend_EXECUTABLE}")
endif()

# The rules are edited because CMake 3.25 ignores a linker launcher for Fortran, and RULE_LAUNCH_LINK would put
# linkmend in front of ar too.
function(linkmend_enable)
  foreach(language Fortran C CXX)
    set(compiler "<CMAKE_${language}_COMPILER>")
    foreach(rule COMPILE_OBJECT PREPROCESS_SOURCE LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
      set(text "${CMAKE_${language}_${rule}}")
      string(FIND "${text}" "${linkmend_EXECUTABLE}" enabled)
      if(text AND enabled EQUAL -1)
        string(REPLACE "${compiler}" "\"${linkmend_EXECUTABLE}\" ${compiler}" text "${text}")
        set(CMAKE_${language}_${rule} "${text}" PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
endfunction()

function(linkmend_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 check "" "" GPU)
  list(TRANSFORM check_GPU PREPEND --gpu=)
  add_test(NAME linkmend-check-${target} COMMAND linkmend::linkmend check ${check_GPU} $<TARGET_FILE:${target}>)
endfunction()

option(LINKMEND_ENABLE "Compile and link through linkmend" ON)
if(LINKMEND_ENABLE AND NOT LINKMEND_WRAPPED)
  linkmend_enable()
endif()
