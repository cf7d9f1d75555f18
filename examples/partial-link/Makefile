# gfortran -r runs the offload link, and the final link runs it again.
include ../common/rules.mk

JOIN = $(FC) $(TARGET) -r

solver: main.o kern.o mid.o joined.o
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@

joined.o: consts.o
	$(JOIN) $^ -o $@
