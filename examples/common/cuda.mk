# For the examples with CUDA code. `make DEVICE_LINK=dlink.o` adds the device link.
NVCC = nvcc
ARCH = sm_80
CUDA_LIB = $(dir $(realpath $(shell command -v $(NVCC))))../lib64
vpath %.cu ../common

cuda_%.o: %.cu
	$(NVCC) $(CODE) -Xcompiler -fPIC -dc $< -o $@

dlink.o: cuda_kern.o cuda_consts.o
	$(NVCC) -arch=$(LINK_ARCH) -Xcompiler -fPIC -dlink $^ -o $@

CODE = -arch=$(ARCH)
LINK_ARCH = $(ARCH)
