# The CUDA code is compiled for cc80 only, and device-linked for cc90. It links, and computes zero.
include ../common/rules.mk
include ../common/cuda.mk

CODE = -gencode=arch=compute_80,code=sm_80
LINK_ARCH = sm_90

solver: run_cuda.o cuda_kern.o cuda_consts.o dlink.o
	$(FC) $(LDFLAGS) $^ -L$(CUDA_LIB) -Wl,-rpath,$(CUDA_LIB) -lcudart -lstdc++ $(LDLIBS) -o $@
