# A hostile guest for Airlock's own VMM, and a hostile VMM that also generates guests.

HOSTILE_GUEST := $(addprefix tests/hostile/,campaign.c guest.c)
HOSTILE_VMM := $(addprefix tests/hostile/,campaign.c vmm.c) vmm-user/calls.c \
	guest/runtime/options.c guest/runtime/print.c $(LIB_BASE)

$(eval $(call guest_program,$(BUILD)/tests/hostile/guest.elf,$(HOSTILE_GUEST) \
	tests/hostile/x86/guest.c $(addprefix tests/guests/,$(TEST_GUEST_TRAPS) support/forms.asm)))
$(eval $(call arm_guest,$(ARM)/tests/hostile/guest.elf,$(HOSTILE_GUEST) tests/hostile/arm64/guest.c))

$(BUILD)/tests/hostile/vmm.elf: vmm-user/vmm.ld $(call objects,user,$(HOSTILE_VMM) \
		$(addprefix tests/hostile/x86/,cases.c forbidden.asm generate.c machine.c))
	$(call say,LD) $(LINK_BARE) -T $^ -o $@

$(ARM)/tests/hostile/vmm.elf: vmm-user/vmm.ld $(call objects,arm,$(HOSTILE_VMM) \
		$(addprefix tests/hostile/arm64/,forbidden.S generate.c))
	$(call say,LD) $(ARM_LINK) -T $^ -o $@

HOSTILE_PRODUCTS := $(foreach root,$(BUILD) $(ARM),$(addprefix $(root)/tests/hostile/,guest.elf vmm.elf))
TEST_PRODUCTS += $(HOSTILE_PRODUCTS)
TIDY_user += $(filter-out %/odd_uefi.c,$(wildcard tests/hostile/*.c tests/hostile/x86/*.c))
TIDY_arm += $(wildcard tests/hostile/arm64/*.c)

# The real loader, started as an odd firmware would.
ODD_LOADER := $(BUILD)/tests/hostile/BOOTX64.EFI
$(ODD_LOADER:.EFI=.so): $(call objects,efi,$(BOOT_SOURCES) tests/hostile/odd_uefi.c)
	$(call say,LD) $(LINK_EFI) --wrap=efi_main --wrap=bridge_cross
$(ODD_LOADER): $(ODD_LOADER:.EFI=.so)
	$(call say,EFI) $(MAKE_EFI)
TEST_PRODUCTS += $(ODD_LOADER)
TIDY_efi += tests/hostile/odd_uefi.c

EFI_HEADERS := $(filter -fshort-wchar -DGNU_EFI%,$(FLAGS_efi)) $(addprefix -isystem ,$(filter /usr/%,$(FLAGS_efi)))
$(call objects,unit,tests/unit/boot_uefi.c): FLAGS_unit += $(EFI_HEADERS)
tidy-host/tests/unit/boot_uefi.c: FLAGS_host += $(EFI_HEADERS)

.PHONY: hostile hostile-products
hostile-products: products arm-products $(BUILD)/tests/hostile/BOOTX64.EFI $(HOSTILE_PRODUCTS) \
		$(addprefix $(BUILD)/tests/guests/,cpu-shared.elf endings.elf)
	@:

hostile:
	@$(NEED) build run arm test
	@$(MAKE) $(JOBS) hostile-products
	@BUILD='$(BUILD)' tests/hostile/campaign.sh $(ENGINES)
