# The visual replay: the page's parts go into the program, and line tables beside it.

$(call objects,host,lab/html/page.c) $(call objects,unit,lab/html/page.c): \
	$(wildcard lab/html/page/*)

TIDY_host += lab/html/tool/print_code_id.c
$(BUILD)/obj/print-code-id: $(call objects,host,lab/html/tool/print_code_id.c \
		lab/trace/code_id.c lab/system/files.c lab/system/fail.c lib/formats/elf.c)
	$(call say,LD) $(CC) $(LDFLAGS) $^ -o $@

# $(eval $(call line_table,NAME,THE FILE THAT IS BOOTED,THE SAME WITH DEBUG INFORMATION[,TOOLS' PREFIX]))
define line_table
$(BUILD)/lines/$(1).lines: $(2) $(3) $(BUILD)/obj/print-code-id lab/html/line-table.sh
	$$(call say,LINES) id=$$$$($(BUILD)/obj/print-code-id $(2)) && \
		lab/html/line-table.sh $(3) $$$$id $(4) >$$@
endef

$(eval $(call line_table,hv,$(BUILD)/BOOTX64.EFI,$(BUILD)/hv.elf))
$(eval $(call line_table,vmm,$(BUILD)/vmm.elf,$(BUILD)/vmm.elf))
$(eval $(call line_table,attacker,$(BUILD)/guests/attacker.elf,$(BUILD)/guests/attacker.elf64))
PRODUCTS += $(BUILD)/lines/hv.lines $(BUILD)/lines/vmm.lines $(BUILD)/lines/attacker.lines

$(eval $(call line_table,arm64-hv,$(ARM)/BOOTAA64.EFI,$(ARM)/hv.elf,$(ARM_PREFIX)))
$(eval $(call line_table,arm64-vmm,$(ARM)/vmm.elf,$(ARM)/vmm.elf,$(ARM_PREFIX)))
ARM_ATTACKER_ELF := $(ARM)/guests/attacker.elf
$(eval $(call line_table,arm64-attacker,$(ARM_ATTACKER_ELF),$(ARM_ATTACKER_ELF),$(ARM_PREFIX)))
ARM_PRODUCTS += $(patsubst %,$(BUILD)/lines/arm64-%.lines,hv vmm attacker)
