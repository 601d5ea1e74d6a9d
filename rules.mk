# How a source file becomes an object. A "flavour" is one set of compiler flags: the same file may
# be built in several, as the policy is for the hypervisor, the lab and the unit tests.

NASM ?= nasm
OBJCOPY ?= objcopy
OPTIMISE ?= -O2 -g

# Prints a short line for each step; `make V=1` prints the commands.
say = $(if $(V),,@printf '  %-6s%s\n' '$(1)' '$@';) mkdir -p $(@D);

# WERROR=1, which CI sets, makes warnings fatal. A newer compiler must not stop a user's build.
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wundef -Wvla -Wwrite-strings -Wcast-qual -Wformat=2 $(if $(WERROR),-Werror)
COMMON := -std=gnu11 -I. $(WARNINGS)
BARE := $(COMMON) -ffreestanding -mgeneral-regs-only -mno-red-zone -fno-stack-protector \
	-fcf-protection=none -fno-asynchronous-unwind-tables -U_FORTIFY_SOURCE
SANITISE := -fsanitize=address,undefined -fno-sanitize-recover=all

FLAVOURS := hv efi user host unit
# No jump tables: ring 0 has no indirect branch, so it needs no retpolines.
# Link-time optimisation lets the exit path be small functions in the source, and one in the binary.
FLAGS_hv := $(BARE) -fno-pie -mcmodel=kernel -fno-jump-tables -fomit-frame-pointer -flto
FLAGS_efi := $(BARE) -fpie -fshort-wchar -DGNU_EFI_USE_MS_ABI \
	-isystem /usr/include/efi -isystem /usr/include/efi/x86_64
FLAGS_user := $(BARE) -fno-pie
FLAGS_host := $(COMMON) -D_GNU_SOURCE
FLAGS_unit := $(FLAGS_host) $(SANITISE)

NASM_FLAGS := -I./ -I$(BUILD)/include/ $(if $(WERROR),-Werror)
LINK_BARE := $(LD) -static -nostdlib -z noexecstack -z max-page-size=4096

# $(call objects,FLAVOUR,SOURCES)
objects = $(patsubst %,$(BUILD)/obj/$(1)/%.o,$(2))

define flavour_rules
$(BUILD)/obj/$(1)/%.c.o: %.c rules.mk
	$$(call say,CC) $$(CC) $$(FLAGS_$(1)) $$(OPTIMISE) -MMD -MP -c $$< -o $$@

$(BUILD)/obj/$(1)/%.asm.o: %.asm rules.mk $(BUILD)/include/abi/lab.inc
	$$(call say,NASM) $$(NASM) $$(NASM_FLAGS) -M -MP -MT $$@ -MF $$(@:.o=.d) $$< && \
		$$(NASM) $$(NASM_FLAGS) -f elf64 -g -F dwarf $$< -o $$@
endef
$(foreach flavour,$(FLAVOURS),$(eval $(call flavour_rules,$(flavour))))

$(BUILD)/include/%/lab.inc: %/lab.h
	$(call say,GEN) sed -n 's/^#define \([A-Z0-9_]*\)  *\([0-9][0-9a-fx]*\).*/%define \1 \2/p' $< >$@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
