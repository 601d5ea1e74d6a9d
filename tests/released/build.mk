# A guest and a VMM that are built against the frozen copy of abi/.

RELEASED := $(BUILD)/tests/released
TEST_PRODUCTS += $(RELEASED)/guest.bin $(RELEASED)/vmm.elf
TIDY_user += tests/released/vmm.c

$(RELEASED)/guest.bin: tests/released/guest.asm $(BUILD)/include/tests/released/abi/lab.inc
	$(call say,NASM) $(NASM) $(NASM_FLAGS) -f bin $< -o $@

$(RELEASED)/vmm.elf: $(call objects,user,tests/released/vmm.c)
	$(call say,LD) $(LINK_BARE) -z separate-code -e vmm_main $^ -o $@
