# The targets compile with -fopenacc and link without it, and with KIND=SHARED the GPU data is in a shared library.
cmake_minimum_required(VERSION 3.20)
project(solver Fortran)
set(KIND SHARED CACHE STRING "SHARED or STATIC")

add_compile_options(-fopenacc)
add_library(consts ${KIND} ../common/consts.f90)
add_library(mid ${KIND} ../common/mid.f90)
target_link_libraries(mid PUBLIC consts)
add_executable(solver ../common/main.f90 ../common/kern.f90)
target_link_libraries(solver PRIVATE mid)
