EL3_SOURCES := $(wildcard boot/arm64/el3/*.S boot/arm64/el3/*.c) lib/policy/arm64_cores.c lib/string.c

ARM_PRODUCTS += $(ARM)/firmware.bin
TIDY_arm += $(wildcard boot/arm64/el3/*.c)

$(ARM)/firmware.elf: boot/arm64/el3/el3.ld $(call objects,arm,$(EL3_SOURCES))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@

$(ARM)/firmware.bin: $(ARM)/firmware.elf
	$(call say,BIN) $(ARM_OBJCOPY) -O binary -j .text $< $@
