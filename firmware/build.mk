FIRMWARE_SOURCES := $(wildcard firmware/*.S firmware/*.c) policy/arm64_cores.c lib/string.c

ARM_PRODUCTS += $(ARM)/firmware.bin
TIDY_arm += $(wildcard firmware/*.c)

$(ARM)/firmware.elf: firmware/firmware.ld $(call objects,arm,$(FIRMWARE_SOURCES))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@

$(ARM)/firmware.bin: $(ARM)/firmware.elf
	$(call say,BIN) $(ARM_OBJCOPY) -O binary -j .text $< $@
