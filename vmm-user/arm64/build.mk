ARM_VMM_OWN := $(wildcard vmm-user/arm64/*.c vmm-user/arm64/*.S)

ARM_PRODUCTS += $(ARM)/vmm.elf
TIDY_arm += $(filter %.c,$(ARM_VMM_OWN))

$(ARM)/vmm.elf: vmm-user/vmm.ld \
		$(call objects,arm,$(ARM_VMM_OWN) $(wildcard vmm-user/*.c) $(LIB_BASE) lib/policy/trainings.c \
		$(addprefix lib/formats/,arm64_image.c elf.c))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@

ARM_PRODUCTS += $(ARM)/ways.elf
TIDY_arm += vmm-user/ways/main.c
$(ARM)/ways.elf: vmm-user/vmm.ld $(call objects,arm,vmm-user/ways/main.c vmm-user/calls.c $(LIB_BASE))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@
