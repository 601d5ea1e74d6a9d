# The sample guests and the attacker.

GUEST_RUNTIME := $(wildcard guest/runtime/*.asm guest/runtime/*.c) lib/format.c lib/string.c

# $(eval $(call guest_program,OUTPUT,SOURCES))
# QEMU's Multiboot loader takes only 32-bit ELF files, whatever code they hold. OUTPUT64 is the
# same program as a 64-bit file, for debuggers and disassemblers.
define guest_program
$(1)64: $(call objects,user,$(2) $(GUEST_RUNTIME)) guest/runtime/guest.ld
	$$(call say,LD) $$(LINK_BARE) -T guest/runtime/guest.ld $$(filter %.o,$$^) -o $$@

$(1): $(1)64
	$$(call say,ELF32) $$(OBJCOPY) --strip-debug --output-target elf32-i386 $$< $$@
endef

$(eval $(call guest_program,$(BUILD)/guests/hello.elf,guest/hello.c))
$(eval $(call guest_program,$(BUILD)/guests/echo.elf,guest/echo.c))
PRODUCTS += $(BUILD)/guests/hello.elf $(BUILD)/guests/echo.elf

ATTACKER_SOURCES := $(wildcard guest/attacker/*.c guest/attacker/*.asm)
ifneq ($(ATTACKER_SOURCES),)
$(eval $(call guest_program,$(BUILD)/guests/attacker.elf,$(ATTACKER_SOURCES)))
PRODUCTS += $(BUILD)/guests/attacker.elf
endif

TIDY_user += $(wildcard guest/*.c guest/runtime/*.c guest/attacker/*.c)
