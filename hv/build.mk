HV_SOURCES := $(wildcard hv/*.c) \
	$(filter-out hv/x86/offsets.c,$(shell find hv/x86 -name '*.c' -o -name '*.asm' | sort)) \
	$(LIB_BASE)
HV_OBJECTS := $(call objects,hv,$(HV_SOURCES))

PRODUCTS += $(BUILD)/hv.elf
UNIT_SOURCES += hv/x86/vmx/controls.c hv/x86/svm/exit.c hv/x86/svm/vmcb.c
TIDY_hv += $(filter %.c,$(HV_SOURCES)) hv/x86/offsets.c

$(BUILD)/include/offsets.inc: hv/x86/offsets.c
	$(call say,GEN) mkdir -p $(BUILD)/obj && \
		$(CC) $(FLAGS_hv) -fno-lto -MMD -MP -MT $@ -MF $(BUILD)/obj/offsets.d -S $< -o $@.s && \
		sed -n 's/^[[:space:]]*#export /%define /p' $@.s >$@

$(filter %.asm.o,$(HV_OBJECTS)): $(BUILD)/include/offsets.inc

# The padding before a loop is executed, and would be part of every trip.
$(BUILD)/hv.elf $(HV_OBJECTS): FLAGS_hv += -fno-align-loops

# The compiler itself emits calls to these functions, too late for link-time optimisation to see.
$(call objects,hv,lib/string.c): FLAGS_hv += -fno-lto

$(BUILD)/hv.elf: hv/hv.ld $(HV_OBJECTS)
	$(call say,LD) $(CC) $(FLAGS_hv) $(OPTIMISE) -static -nostdlib -no-pie \
		-Wl,-z,noexecstack,-z,max-page-size=4096,--build-id=none -T $^ -o $@
