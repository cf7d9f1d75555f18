# GPU code is compiled with x86's control-flow protection, as under some MPI wrappers.
include ../common/rules.mk

FFLAGS += -fcf-protection=full

solver: $(OBJECTS)
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@
