# The link names no GPU, and the ptxas of CUDA 12 or later rejects GCC's default.
include ../common/rules.mk

solver: $(OBJECTS)
	$(FC) -fopenacc $(LDFLAGS) $^ $(LDLIBS) -o $@
