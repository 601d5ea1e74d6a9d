# The sample guests, the attacker, and the guest that reports on a measured boot.

GUEST_RUNTIME := $(wildcard guest/runtime/*.asm guest/runtime/*.c) lib/format.c lib/string.c

# $(eval $(call guest_program,OUTPUT,SOURCES[,OBJECTS]))
# QEMU's Multiboot loader takes only 32-bit ELF files, whatever code they hold. OUTPUT64 is the
# same program as a 64-bit file, for debuggers and disassemblers.
define guest_program
$(1)64: $(call objects,user,$(2) $(GUEST_RUNTIME)) $(3) guest/runtime/guest.ld
	$$(call say,LD) $$(LINK_BARE) -T guest/runtime/guest.ld $$(filter %.o,$$^) -o $$@

$(1): $(1)64
	$$(call say,ELF32) $$(OBJCOPY) --strip-debug --output-target elf32-i386 $$< $$@
endef

$(eval $(call guest_program,$(BUILD)/guests/hello.elf,guest/hello.c))
$(eval $(call guest_program,$(BUILD)/guests/echo.elf,guest/echo.c))
$(eval $(call guest_program,$(BUILD)/guests/bench.elf,guest/bench.c))
$(eval $(call guest_program,$(BUILD)/guests/cpus.elf,guest/cpus.c))
$(eval $(call guest_program,$(BUILD)/guests/rates.elf,guest/idle/rates.c lab/measure/cpu_name.c \
	$(wildcard policy/*.c)))
PRODUCTS += $(patsubst %,$(BUILD)/guests/%.elf,hello echo bench cpus rates)

ATTACKER_SOURCES := $(wildcard guest/attacker/*.c guest/attacker/*.asm)
$(eval $(call guest_program,$(BUILD)/guests/attacker.elf,$(ATTACKER_SOURCES)))
PRODUCTS += $(BUILD)/guests/attacker.elf

# The report guest judges with the lab's own code, which needs floating point.
FLAGS_float := $(filter-out -mgeneral-regs-only,$(FLAGS_user))
$(eval $(call flavour_rules,float))
REPORT_SOURCES := guest/report/main.c lab/measure/cpu_name.c lab/measure/runs.c lab/trace/event.c \
	$(wildcard policy/*.c)
REPORT_FLOAT := $(call objects,float,guest/report/math.c lab/analysis/advantage.c \
	lab/measure/judge.c lab/measure/table.c)
$(eval $(call guest_program,$(BUILD)/guests/report.elf,$(REPORT_SOURCES),$(REPORT_FLOAT)))
PRODUCTS += $(BUILD)/guests/report.elf

TIDY_user += $(wildcard guest/*.c guest/runtime/*.c guest/attacker/*.c guest/idle/*.c) guest/report/main.c
TIDY_host += guest/report/math.c
