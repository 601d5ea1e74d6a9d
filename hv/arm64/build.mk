ARM_HV_OWN := $(wildcard hv/arm64/*.c hv/arm64/*.S)
ARM_HV_SOURCES := $(wildcard hv/*.c) $(ARM_HV_OWN) $(LIB_BASE)

ARM_PRODUCTS += $(ARM)/hv.elf
TIDY_armhv += $(filter %.c,$(ARM_HV_OWN))

$(call objects,armhv,lib/string.c): FLAGS_armhv += -fno-lto

# The address is BOOT_ARENA.
$(ARM)/hv.elf: hv/hv.ld $(call objects,armhv,$(ARM_HV_SOURCES))
	$(call say,LD) $(ARM_LINK) $(FLAGS_armhv) $(OPTIMISE) -Wl,--defsym,arena=0x7f80000000 -T $^ -o $@
