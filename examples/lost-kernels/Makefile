# --gc-sections empties the table of kernels. It links, and stops on a GPU.
include ../common/rules.mk

SHRINK = -Wl,--gc-sections

solver: $(OBJECTS)
	$(FC) -fopenacc $(TARGET) $(SHRINK) $(LDFLAGS) $^ $(LDLIBS) -o $@
