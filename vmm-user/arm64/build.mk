ARM_VMM_OWN := $(wildcard vmm-user/arm64/*.c vmm-user/arm64/*.S)

ARM_PRODUCTS += $(ARM)/vmm.elf
TIDY_arm += $(filter %.c,$(ARM_VMM_OWN))
UNIT_SOURCES += vmm-user/arm64/image.c

$(ARM)/vmm.elf: vmm-user/vmm.ld \
		$(call objects,arm,$(ARM_VMM_OWN) $(wildcard vmm-user/*.c) lib/elf.c lib/format.c lib/string.c)
	$(call say,LD) $(ARM_LINK) -T $^ -o $@
