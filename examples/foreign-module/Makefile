# A greeting.mod in NVHPC's format lies on the include path, ahead of gfortran's.
include ../common/rules.mk

INCLUDES = -Iold -Inew

solver: user.f90 new/greeting.mod old/greeting.mod
	$(FC) $(INCLUDES) -c user.f90
	$(FC) $(LDFLAGS) user.o $(LDLIBS) -o $@

new/greeting.mod: greeting_module.f90
	mkdir -p new
	$(FC) -Jnew -fsyntax-only $<

old/greeting.mod:
	mkdir -p old
	printf 'V34 :0x24 greeting\n19 greeting_module.f90 S624 0\n' > $@
