# The device link covers all of an archive, and stands after it, so the linker has passed over one member.
include ../common/rules.mk
include ../common/cuda.mk

solver: run_cuda.o libgpu.a whole_dlink.o
	$(FC) $(LDFLAGS) $^ -L$(CUDA_LIB) -Wl,-rpath,$(CUDA_LIB) -lcudart -lstdc++ $(LDLIBS) -o $@

libgpu.a: cuda_kern.o cuda_consts.o cuda_spare.o
	$(AR) rcs $@ $^

whole_dlink.o: libgpu.a
	$(NVCC) -arch=$(ARCH) -Xcompiler -fPIC -dlink $< -o $@
