# A kernel calls pow, stops on an error and reduces a complex sum; each needs a library on the GPU.
include ../common/rules.mk

FFLAGS = -fopenmp

solver: powers.o
	$(FC) -fopenmp $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@
