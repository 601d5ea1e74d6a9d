# Guests that check the machine from inside. Those named cpu-* expect Airlock's virtual CPU, and
# collected its sink device. tests/e2e/plain-qemu.bats runs most of the others without Airlock too.

TEST_GUEST_CHECK := support/check.c
TEST_GUEST_TRAPS := $(TEST_GUEST_CHECK) support/traps.c support/trap_entry.asm
TEST_GUEST_MODES := $(TEST_GUEST_CHECK) support/modes.c support/mode_switch.asm support/transfer.c

# $(eval $(call test_guest,NAME,SOURCES BESIDES NAME.c))
define test_guest
$(call guest_program,$(BUILD)/tests/guests/$(1).elf,$(addprefix tests/guests/,$(1).c $(2)))
TEST_PRODUCTS += $(BUILD)/tests/guests/$(1).elf
endef

$(eval $(call test_guest,breakpoints,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,collected,$(TEST_GUEST_CHECK)))
$(eval $(call test_guest,cpu-faults,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,cpu-features,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,cpu-leftovers,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,cpu-msrs,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,cpu-shared,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,device-forms,$(TEST_GUEST_TRAPS) support/forms.asm))
$(eval $(call test_guest,endings))
$(eval $(call test_guest,exits))
$(eval $(call test_guest,interrupts,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,multiboot,$(TEST_GUEST_CHECK)))
$(eval $(call test_guest,ports,$(TEST_GUEST_CHECK)))
$(eval $(call test_guest,state,$(TEST_GUEST_TRAPS) state-registers.asm))
$(eval $(call test_guest,step,$(TEST_GUEST_TRAPS)))
$(eval $(call test_guest,strings,$(TEST_GUEST_MODES)))
$(eval $(call test_guest,string-paging,$(TEST_GUEST_MODES)))

$(BUILD)/tests/guests/%.bin: tests/guests/%.asm tests/guests/support/flat.inc $(BUILD)/include/abi/lab.inc
	$(call say,NASM) $(NASM) $(NASM_FLAGS) -f bin $< -o $@
TEST_PRODUCTS += $(patsubst %,$(BUILD)/tests/guests/%.bin,address-fields bios-call bzimage cpu-modes \
	pvh tasks)

TIDY_user += $(wildcard tests/guests/*.c tests/guests/support/*.c)
