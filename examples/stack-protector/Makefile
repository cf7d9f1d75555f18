# GPU code is compiled with a stack protector, as under some MPI wrappers.
include ../common/rules.mk

PROTECT = -fstack-protector-all
FFLAGS += $(PROTECT)

solver: $(OBJECTS)
	$(FC) -fopenacc $(TARGET) $(PROTECT) $(LDFLAGS) $^ $(LDLIBS) -o $@
