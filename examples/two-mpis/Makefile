# One object is compiled for MPICH, the rest for Open MPI. It links, and aborts or computes wrongly.
include ../common/rules.mk

MPIFC = OMPI_FC='$(FC)' mpif90.openmpi
OTHER_MPIFC = mpif90.mpich -fc='$(FC)'

solver: ranks.f90 count.f90
	$(OTHER_MPIFC) -c count.f90
	$(MPIFC) -c ranks.f90
	$(MPIFC) $(LDFLAGS) ranks.o count.o $(LDLIBS) -o $@
