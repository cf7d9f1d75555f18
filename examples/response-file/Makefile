# An editor has put a byte order mark at the start of the list of objects.
include ../common/rules.mk

MARK = \357\273\277

solver: $(OBJECTS)
	printf '$(MARK)%s\r\n' '$^' > objects.rsp
	$(FC) -fopenacc $(TARGET) $(LDFLAGS) @objects.rsp $(LDLIBS) -o $@
