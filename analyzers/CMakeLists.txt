file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(linkmend_analyzers STATIC ${sources})
target_link_libraries(linkmend_analyzers PUBLIC linkmend_profiles llvm_object)
