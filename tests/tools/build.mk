# Host programs that tests run.

TEST_PRODUCTS += $(BUILD)/tests/tools/nmi_sweep
TIDY_host += tests/tools/nmi_sweep.c

$(BUILD)/tests/tools/nmi_sweep: $(call objects,host,tests/tools/nmi_sweep.c)
	$(call say,LD) $(CC) $(LDFLAGS) $^ -o $@

# Beside the lab, whose files it uses.
TEST_PRODUCTS += $(BUILD)/in_linux
TIDY_host += tests/tools/in_linux.c

$(BUILD)/in_linux: $(call objects,host,tests/tools/in_linux.c \
		$(filter-out lab/commands/main.c,$(LAB_OWN)) $(LIB_HOSTED) $(LAB_NATIVE))
	$(call say,LD) $(CC) $(LDFLAGS) $^ $(LAB_LIBRARIES) -o $@
