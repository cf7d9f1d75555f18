# NVIDIA's flags reach gfortran.
include ../common/rules.mk

FFLAGS = -acc -gpu=cc80

solver: $(OBJECTS)
	$(FC) $(FFLAGS) $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@
