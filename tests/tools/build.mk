# Host programs that tests run.

TEST_PRODUCTS += $(BUILD)/tests/tools/nmi_sweep
TIDY_host += tests/tools/nmi_sweep.c

$(BUILD)/tests/tools/nmi_sweep: $(call objects,host,tests/tools/nmi_sweep.c)
	$(call say,LD) $(CC) $(LDFLAGS) $^ -o $@
