# For `airlock try`: a second loader, whose hypervisor has a slot in the place of its BHB clear.
TRY := $(BUILD)/try
PRODUCTS += $(TRY)/BOOTX64.EFI $(TRY)/nested.asm

$(TRY)/hv-stripped.elf: hv/hv.ld $(filter-out %/bhb.asm.o,$(HV_OBJECTS)) \
		$(call objects,hv,lab/try/slot.asm)
	$(call say,LD) $(LINK_HV) -s

$(TRY)/hypervisor.o: boot/x86/hypervisor.asm $(TRY)/hv-stripped.elf
	$(call say,NASM) $(NASM) -I$(TRY)/ -f elf64 $< -o $@

$(TRY)/loader.so: $(call objects,efi,$(filter-out %/hypervisor.asm,$(BOOT_SOURCES))) \
		$(TRY)/hypervisor.o
	$(call say,LD) $(LINK_EFI)

$(TRY)/BOOTX64.EFI: $(TRY)/loader.so
	$(call say,EFI) $(MAKE_EFI)

$(TRY)/nested.asm: lab/try/nested.asm
	$(call say,COPY) cp $< $@
