# Each tests/unit/NAME.c is one cmocka program. It links against an archive of all the code that
# builds on the host (UNIT_SOURCES), and may replace a whole file of it by defining its functions.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
UNIT_ARCHIVE := $(BUILD)/tests/unit.a
TEST_PRODUCTS += $(UNIT_TESTS)
UNIT_MAIN := tests/unit/support/main.c
TIDY_host += $(wildcard tests/unit/*.c) $(UNIT_MAIN)

$(UNIT_ARCHIVE): $(call objects,unit,$(sort $(UNIT_SOURCES)))
	$(call say,AR) rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/obj/unit/tests/unit/%.c.o $(call objects,unit,$(UNIT_MAIN)) $(UNIT_ARCHIVE)
	$(call say,LD) $(CC) $(SANITISE) $^ -lcmocka $(LAB_LIBRARIES) -o $@
$(BUILD)/tests/unit/forms: $(call objects,unit,tests/guests/support/forms.asm)
