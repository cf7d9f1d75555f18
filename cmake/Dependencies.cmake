# Everything is linked statically: a shared libLLVM alone would add 16 ms to every compile.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)

set(compression_libraries)
foreach(name zstd lz4 z xxhash)
  find_library(${name}_LIBRARY lib${name}.a REQUIRED)
  list(APPEND compression_libraries ${${name}_LIBRARY})
endforeach()

# LLVM's CMake package would bring terminfo, Z3 and libxml2 as shared libraries.
find_program(LLVM_CONFIG NAMES llvm-config llvm-config-14 REQUIRED)
function(ask_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
ask_llvm(llvm_include_directory --includedir)
ask_llvm(llvm_archives --link-static --libfiles object)

function(copy_archive archive objcopy_option copies)
  cmake_path(GET archive FILENAME name)
  execute_process(COMMAND ${CMAKE_OBJCOPY} ${objcopy_option} ${archive} ${PROJECT_BINARY_DIR}/copy.a
                  COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${PROJECT_BINARY_DIR}/copy.a ${PROJECT_BINARY_DIR}/${name} ONLY_IF_DIFFERENT)
  file(REMOVE ${PROJECT_BINARY_DIR}/copy.a)
  set(${copies} ${${copies}} ${PROJECT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()

# LLVM's archive reader can open bitcode, so it links the IR and MC libraries, whose static constructors register
# command-line options. linkmend uses none of that. Copies without the constructors let the linker drop the code
# too, and every call starts sooner.
foreach(archive ${llvm_archives})
  copy_archive(${archive} --remove-section=.init_array* llvm_libraries)
endforeach()

# Boost's static constructors set up streams and locales. Only subcommands need them, and run them from this section.
get_target_property(archive Boost::program_options LOCATION)
copy_archive(${archive} --rename-section=.init_array=boost_constructors boost_libraries)
add_library(program_options INTERFACE)
target_link_libraries(program_options INTERFACE Boost::headers ${boost_libraries})

find_library(tinfo_LIBRARY libtinfo.a REQUIRED)

add_library(llvm_object INTERFACE)
target_include_directories(llvm_object SYSTEM INTERFACE ${llvm_include_directory})
target_link_libraries(llvm_object INTERFACE ${llvm_libraries} ${compression_libraries} ${tinfo_LIBRARY} Threads::Threads)
