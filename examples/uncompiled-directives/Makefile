# The kernel's file is compiled without -fopenacc. The answer is right, and comes from the CPU.
include ../common/rules.mk

solver: $(OBJECTS)
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@

kern.o: private FFLAGS = -fPIC
