# Needs the NVIDIA HPC SDK. A PGI-era Makefile: -ta= at the compiles, and no flag at the link.
ifeq ($(origin FC),default)
FC = nvfortran
endif
include ../common/rules.mk

FFLAGS = -ta=tesla

solver: $(OBJECTS)
	$(FC) $(LDFLAGS) $^ $(LDLIBS) -o $@
