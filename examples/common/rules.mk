# Shared by the examples. Each builds `solver`, and takes FC, LDFLAGS and LDLIBS as usual.
ifeq ($(origin FC),default)
FC = gfortran
endif
FFLAGS = -fopenacc -fPIC
# Keeps a current CUDA toolkit on PATH from adding a second fault; see old-default-target.
TARGET = -foffload-options=nvptx-none=-misa=sm_80
HERE = -Wl,-rpath,'$$ORIGIN'
OBJECTS = main.o kern.o mid.o consts.o
vpath %.f90 ../common

.DEFAULT_GOAL = solver
.PHONY: clean

%.o: %.f90
	$(FC) $(FFLAGS) -c $< -o $@

mid.o kern.o: consts.o
main.o: mid.o kern.o

clean:
	rm -f solver *.o *.mod *.so *.so.* *.a *.rsp
