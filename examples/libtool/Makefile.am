# The flag is everywhere, but libtool strips it from a library's link. Start with `autoreconf -i`.
AM_FCFLAGS = -fopenacc

lib_LTLIBRARIES = libgpu.la
libgpu_la_SOURCES = ../common/consts.f90 ../common/kern.f90
bin_PROGRAMS = solver
solver_SOURCES = ../common/mid.f90 ../common/main.f90
solver_LDADD = libgpu.la

# Each module must be compiled before its users.
BUILT_SOURCES = libgpu.la
.NOTPARALLEL:
