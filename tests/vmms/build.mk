# The probe: a VMM that tries what a VMM must not be able to do.

PROBE_SOURCES := $(wildcard tests/vmms/*.c tests/vmms/*.asm)

$(BUILD)/tests/vmms/probe.elf: tests/vmms/probe.ld \
		$(call objects,user,$(PROBE_SOURCES) $(LIB_BASE))
	$(call say,LD) $(LINK_BARE) -T $^ -o $@

TEST_PRODUCTS += $(BUILD)/tests/vmms/probe.elf
TIDY_user += $(filter %.c,$(PROBE_SOURCES))
