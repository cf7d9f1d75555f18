# Fortran calls halve_, and C defines halve_c.
include ../common/rules.mk

CFLAGS = -fopenacc

solver: caller.o halve.o
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@
