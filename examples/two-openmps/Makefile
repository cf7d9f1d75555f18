# A library built with Clang brings LLVM's OpenMP runtime into a program that has GNU's.
include ../common/rules.mk

FFLAGS = -fopenmp
LIBRARY_CC = clang

solver: threads.o libcount.so
	$(FC) -fopenmp $(LDFLAGS) threads.o -L. -lcount $(HERE) $(LDLIBS) -o $@

libcount.so: count.c
	$(LIBRARY_CC) -fopenmp -fPIC -shared $< -o $@
