# gfortran links a C++ object, and not the C++ runtime.
include ../common/rules.mk

solver: hello.o greet.o
	$(FC) $(LDFLAGS) $^ $(LDLIBS) -o $@
