# One file offloads with OpenMP, the others with OpenACC.
include ../common/rules.mk

MODEL = -fopenmp

solver: $(OBJECTS) clear.o
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) $^ $(LDLIBS) -o $@

clear.o: FFLAGS = $(MODEL)
