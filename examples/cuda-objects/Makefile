# gfortran links nvcc's relocatable objects with no device link and no CUDA runtime.
include ../common/rules.mk
include ../common/cuda.mk

solver: run_cuda.o cuda_kern.o cuda_consts.o
	$(FC) $(LDFLAGS) $^ $(LDLIBS) -o $@
