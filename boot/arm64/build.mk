ARM_BOOT_SOURCES := $(BOOT_COMMON) $(wildcard boot/arm64/*.c boot/arm64/*.S) \
	$(filter-out lib/policy/cpuid.c,$(LIB_POLICY))

ARM_PRODUCTS += $(ARM)/BOOTAA64.EFI
TIDY_armefi += $(wildcard boot/arm64/*.c)

$(BUILD)/include/hv-arm64-stripped.elf: $(ARM)/hv.elf
	$(call say,STRIP) $(ARM_OBJCOPY) --strip-all $< $@

$(call objects,armefi,boot/arm64/start.S): $(BUILD)/include/hv-arm64-stripped.elf

$(ARM)/loader.elf: boot/arm64/loader.ld $(call objects,armefi,$(ARM_BOOT_SOURCES))
	$(call say,LD) $(ARM_CC) -static-pie -nostdlib $(ARM_LINK_OPTIONS) -T $^ -o $@

$(ARM)/BOOTAA64.EFI: $(ARM)/loader.elf
	$(call say,EFI) $(ARM_OBJCOPY) -O binary $< $@
