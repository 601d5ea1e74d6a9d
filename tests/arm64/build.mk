# The guest and the VMM that tests/e2e/arm64.bats boots.

TEST_PRODUCTS += $(ARM)/tests/guest.elf $(ARM)/tests/vmm.elf
TIDY_arm += $(wildcard tests/arm64/*.c)

$(eval $(call arm_guest,$(ARM)/tests/guest.elf,tests/arm64/guest.c tests/arm64/registers.S))

$(ARM)/tests/vmm.elf: vmm-user/vmm.ld \
		$(call objects,arm,tests/arm64/vmm.c vmm-user/calls.c $(LIB_BASE))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@
