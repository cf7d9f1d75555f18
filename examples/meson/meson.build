# The targets compile with -fopenacc and link without it, and by default the GPU data is in a shared library.
project('solver', 'fortran')
add_project_arguments('-fopenacc', language: 'fortran')

consts = library('consts', '../common/consts.f90')
mid = library('mid', '../common/mid.f90', link_with: consts)
executable('solver', '../common/main.f90', '../common/kern.f90', link_with: [mid, consts])
